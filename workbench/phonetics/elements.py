"""What the codes of Huckvale's tiers mean."""

from functools import cache

from workbench.formats.tables import read_table
from workbench.storage import RESOURCES


@cache
def meanings() -> dict[str, dict[str, str]]:
    """For each tier, its elements' meanings in plain words."""
    found: dict[str, dict[str, str]] = {}
    for row in read_table(RESOURCES / "elements.tsv", "tier"):
        found.setdefault(row["tier"], {})[row["element"]] = row["meaning"]
    return found


def meaning(tier: str, element: str) -> str:
    return meanings().get(tier.casefold(), {}).get(element, "")
