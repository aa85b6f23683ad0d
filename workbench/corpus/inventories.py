"""The labels that belong on a tier, for completing what is typed and marking what is not."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from workbench.annotation.model import Role, Tier
from workbench.corpus.conventions import Conventions
from workbench.phonetics.transitions import CLASSES, TRANSITION, junction


@dataclass(frozen=True)
class Inventory:
    listed: tuple[str, ...] = ()
    accepts: Callable[[str], object] = lambda text: True
    is_phones: bool = False

    def completions(self, tier: Tier, typed: str, count: int = 6) -> list[str]:
        """Labels that begin as `typed` does, the tier's commonest first."""
        used = Counter(tier.labels.texts[code] for code in tier.labels.codes[:5000].tolist())
        ordered = [
            *(text for text, _ in used.most_common() if text.startswith(typed) and self.accepts(text)),
            *self.listed,
        ]
        return [text for text in dict.fromkeys(ordered) if text.startswith(typed) and text != typed][:count]


def inventory(conventions: Conventions, tier: Tier) -> Inventory:
    """The phone set, the tier scheme's elements, or a list in the settings. On other tiers anything goes."""
    if tier.role is Role.PHONES:
        symbols = (*conventions.phone_set.phones, *sorted(conventions.phone_labels))
        return Inventory(symbols, conventions.phone, is_phones=True)
    name, scheme = tier.bare_name, conventions.tier_scheme
    if name in conventions.settings.inventories:
        listed = conventions.settings.inventories[name]
    elif name.lower() == TRANSITION and TRANSITION in scheme.tiers:
        listed = [*CLASSES.values(), *filter(None, (junction(a, b) for a in CLASSES for b in CLASSES))]
    elif name.lower() in scheme.tiers:
        listed = [element for row in scheme.rows.values() for element in row[name.lower()]]
    else:
        return Inventory()
    allowed = {"", *listed}
    return Inventory(tuple(dict.fromkeys(listed)), lambda text: text.strip() in allowed)
