"""Writing results as a self-contained HTML page, and as JSON."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from workbench.evaluation.scores import Confusion
from workbench.evaluation.table import Table
from workbench.outputs import check_output, write_output
from workbench.storage import RESOURCES

VERSION = 1  # of the JSON
_JSON_OPENING = b'{\n "version": '


def _rendered(title: str, tables: Sequence[Table], confusions: Mapping[str, Confusion], **sections: Any) -> str:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(RESOURCES), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    template = environment.get_template("report.html.jinja")
    return template.render(title=title, tables=tables, confusions=confusions, **sections)


def _opening(page: str) -> bytes:
    return page.partition("<title>")[0].encode()


def check_page(path: Path) -> None:
    """Refuse now a path that `write_page` would refuse."""
    check_output(path, _opening(_rendered("", [], {})))


def write_page(
    path: Path, title: str, tables: Sequence[Table], confusions: Mapping[str, Confusion], **sections: Any
) -> None:
    page = _rendered(title, tables, confusions, **sections)
    write_output(path, page, _opening(page))


def check_json(path: Path) -> None:
    """Refuse now a path that `write_json` would refuse."""
    check_output(path, _JSON_OPENING)


def write_json(path: Path, content: dict[str, Any]) -> None:
    """Strict JSON, in which what could not be measured is null."""
    loose = json.dumps({"version": VERSION} | content, default=lambda array: array.tolist())
    strict = json.loads(loose, parse_constant=lambda name: None, parse_float=lambda text: round(float(text), 4))
    write_output(path, json.dumps(strict, indent=1, ensure_ascii=False) + "\n", _JSON_OPENING)
