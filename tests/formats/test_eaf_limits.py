"""An EAF of any shape is read, or refused, in time that grows only with its size."""

import time

import pytest

from workbench import WorkbenchError, read_annotation


def aligned(name, first, last):
    references = f'TIME_SLOT_REF1="{first}" TIME_SLOT_REF2="{last}"'
    value = "<ANNOTATION_VALUE>x</ANNOTATION_VALUE>"
    item = f'<ALIGNABLE_ANNOTATION ANNOTATION_ID="{name}" {references}>{value}</ALIGNABLE_ANNOTATION>'
    return f"<ANNOTATION>{item}</ANNOTATION>"


def tier(name, items):
    return f'<TIER TIER_ID="{name}">{"".join(items)}</TIER>'


def dependent(number, parent):
    item = (
        f'<REF_ANNOTATION ANNOTATION_ID="a{number}" ANNOTATION_REF="a{parent}"><ANNOTATION_VALUE>y</ANNOTATION_VALUE>'
    )
    return tier(number, [f"<ANNOTATION>{item}</REF_ANNOTATION></ANNOTATION>"])


def chain(depth):
    return [dependent(n, n - 1) for n in range(depth - 1, 0, -1)] + [tier(0, [aligned("a0", 0, 1)])]


def read(tmp_path, tiers):
    slots = "".join(f'<TIME_SLOT TIME_SLOT_ID="{n}" TIME_VALUE="{10 * n}"/>' for n in range(20_001))
    content = f"<ANNOTATION_DOCUMENT><TIME_ORDER>{slots}</TIME_ORDER>{''.join(tiers)}</ANNOTATION_DOCUMENT>"
    (tmp_path / "a.eaf").write_text(content)
    return read_annotation(tmp_path / "a.eaf")


MANY = range(10_000)
SHAPES = {
    "limit of 100 deep": lambda: chain(5000),
    "limit of 10,000 tiers": lambda: [tier(n, []) for n in range(10_001)],
    "its own ancestor": lambda: [dependent(n, (n + 1) % 5000) for n in range(5000)],
    "another written inside it": lambda: ["<TIER>" * 5000, "</TIER>" * 5000],
    "limit of 100 labels overlap": lambda: [tier(0, [aligned(n, n, n + 10_000) for n in MANY])],
    "no usable times": lambda: [
        tier(0, [aligned(n, n, "u0") for n in MANY] + [aligned(f"b{n}", f"u{n}", f"u{n + 1}") for n in MANY])
    ],
}


@pytest.mark.parametrize("cause", SHAPES)
def test_an_absurd_file_is_refused_at_once(tmp_path, cause):
    tiers, began = SHAPES[cause](), time.process_time()
    with pytest.raises(WorkbenchError, match=rf"a\.eaf: .*{cause}"):
        read(tmp_path, tiers)
    assert time.process_time() - began < 2


def test_files_at_the_limits_are_read_whole(tmp_path):
    assert [each.labelled[0].end for each in read(tmp_path, chain(100)).tiers] == [0.01] * 100
    assert len(read(tmp_path, [tier(0, [aligned(n, n, n + 110) for n in range(100)])]).tiers) == 100
    assert len(read(tmp_path, [*chain(1), *(dependent(n, 0) for n in range(1, 10_000))]).tiers) == 10_000
