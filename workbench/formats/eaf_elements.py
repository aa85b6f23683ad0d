"""Changing the elements of an EAF. Whatever needs no change is left as it was read."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from xml.etree.ElementTree import Element, SubElement

from workbench.errors import ContentError
from workbench.formats.eaf import POINTS, ElanFile, id_of, items_of, slots_of, text_of
from workbench.formats.eaf_hierarchy import Constraint, Family
from workbench.formats.eaf_pairing import Item
from workbench.storage import numbered

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# The schema puts these first, in this order.
_ORDER = ("LICENSE", "HEADER", "TIME_ORDER", "TIER", "LINGUISTIC_TYPE", "LOCALE", "LANGUAGE", "CONSTRAINT")
_NEW_TYPES = {
    Constraint.NONE: ("default-lt", ""),
    Constraint.INCLUDED_IN: ("included-in", "Annotations within the parent's time, with gaps allowed"),
    Constraint.TIME_SUBDIVISION: ("time-subdivision", "Annotations that divide the parent's time, with no gaps"),
}
_LAST_NUMBER = "lastUsedAnnotationId"


class Elements:
    def __init__(self, file: ElanFile) -> None:
        self._root, self._origin = file.root, file.origin
        self._header, self._order = self._only("HEADER"), self._only("TIME_ORDER")
        self._slots = {slot.get("TIME_SLOT_ID", ""): slot for slot in self._order.iter("TIME_SLOT")}
        self._times = {slot: round(time * 1000) for slot, time in file.slot_times.items()}
        self._slots_used, self._identifiers = self._slots_in_use(), set(file.spans)
        counters = self._header.findall(f"PROPERTY[@NAME='{_LAST_NUMBER}']")
        self._slot_numbers = _numbers_after(self._slots)
        self._numbers = _numbers_after([*file.spans, *(counter.text or "" for counter in counters)])
        self._last_number = 0
        self.types = {kind.get("LINGUISTIC_TYPE_ID"): kind for kind in self._root.iterfind("LINGUISTIC_TYPE")}

    def _only(self, tag: str) -> Element:
        found = self._root.find(tag)
        return self._add(tag, {}) if found is None else found

    def _add(self, tag: str, attributes: dict[str, str]) -> Element:
        earlier = _ORDER[: _ORDER.index(tag) + 1]
        place = max((index + 1 for index, child in enumerate(self._root) if child.tag in earlier), default=0)
        self._root.insert(place, element := Element(tag, attributes))
        return element

    def set_property(self, name: str, value: str) -> None:
        """An empty value removes the property."""
        found = self._header.find(f"PROPERTY[@NAME='{name}']")
        if value:
            (SubElement(self._header, "PROPERTY", NAME=name) if found is None else found).text = value
        elif found is not None:
            self._header.remove(found)

    def add_tier(self, name: str, constraint: Constraint, is_points: bool, parent: str, participant: str) -> Element:
        if _NOT_XML.search(name):
            raise ContentError(f"cannot hold the control character in the tier name {name!r}")
        attributes = {"LINGUISTIC_TYPE_REF": self._type_for(constraint, is_points), "PARENT_REF": parent}
        attributes |= {"PARTICIPANT": participant, "TIER_ID": name}
        return self._add("TIER", {key: value for key, value in attributes.items() if value})

    def _type_for(self, constraint: Constraint, is_points: bool) -> str:
        """The name of a linguistic type with `constraint` and no vocabulary, which is added if need be."""
        usual, description = _NEW_TYPES[constraint]

        def serves(kind: Element) -> bool:
            is_plain = "CONTROLLED_VOCABULARY_REF" not in kind.attrib and kind.get("TIME_ALIGNABLE") != "false"
            return is_plain and kind.get("CONSTRAINTS", "") == constraint

        names = numbered(POINTS if is_points else usual, "-")
        name = next(name for name in names if name not in self.types or serves(self.types[name]))
        if name not in self.types:
            attributes = {"GRAPHIC_REFERENCES": "false", "LINGUISTIC_TYPE_ID": name, "TIME_ALIGNABLE": "true"}
            self.types[name] = self._add("LINGUISTIC_TYPE", attributes)
            if constraint:
                self.types[name].set("CONSTRAINTS", constraint.value)
        if constraint and self._root.find(f"CONSTRAINT[@STEREOTYPE='{constraint}']") is None:
            self._add("CONSTRAINT", {"DESCRIPTION": description, "STEREOTYPE": constraint.value})
        return name

    def fill(self, tier: Element, constraint: Constraint, families: Sequence[Family]) -> None:
        """Make `families` the tier's annotations. Their parents' tier must have been filled already."""
        elements: dict[Item, Element] = {}
        vocabulary = self._vocabulary(tier)
        for family in families:
            for item in family.items:
                element = elements[item] = item.old.element if item.old else self._new_annotation(constraint)
                item.identifier = id_of(element)
                if text_of(element) != item.text:
                    _set_text(element, item, vocabulary)
            if constraint.is_symbolic:
                _link(family, elements)
            else:
                self._place(family, elements, constraint is Constraint.TIME_SUBDIVISION)
        if any(family.is_edited for family in families) or len(elements) != len(items_of(tier)):
            wrappers = {child: wrapper for wrapper in tier.iterfind("ANNOTATION") for child in wrapper}
            tier[:] = [child for child in tier if child.tag != "ANNOTATION"]
            for item in sorted(elements, key=lambda item: item.extent):
                if elements[item] in wrappers:
                    tier.append(wrappers[elements[item]])
                else:
                    SubElement(tier, "ANNOTATION").append(elements[item])

    def _new_annotation(self, constraint: Constraint) -> Element:
        self._last_number = next(self._numbers)
        tag = "REF_ANNOTATION" if constraint.is_symbolic else "ALIGNABLE_ANNOTATION"
        element = Element(tag, ANNOTATION_ID=f"a{self._last_number}")
        SubElement(element, "ANNOTATION_VALUE")
        return element

    def _vocabulary(self, tier: Element) -> dict[str, str]:
        """The identifiers of the entries in a tier's controlled vocabulary, by their values in every language."""
        kind = self.types.get(tier.get("LINGUISTIC_TYPE_REF"))
        if kind is None or not (name := kind.get("CONTROLLED_VOCABULARY_REF")):
            return {}
        return {
            value.text or "": entry.get("CVE_ID", "")
            for vocabulary in self._root.iterfind("CONTROLLED_VOCABULARY")
            if vocabulary.get("CV_ID") == name
            for entry in vocabulary.iterfind("CV_ENTRY_ML")
            for value in entry.iterfind("CVE_VALUE")
        }

    def _place(self, family: Family, elements: dict[Item, Element], is_subdivision: bool) -> None:
        """A subdivision shares its time slots with its neighbours, and its outer ones with its parent."""
        parent, shared = family.parent, dict[int, str]()
        if is_subdivision and parent and parent.slots:
            shared.update(zip(parent.extent, parent.slots, strict=True))
        for item in family.items:
            slots = list(slots_of(elements[item]))
            for side, time in enumerate(item.extent):
                if time in shared and (family.is_edited or (parent and parent.has_new_slots)):
                    slots[side] = shared[time]
                elif not item.old or item.old.extent[side] != time:
                    slots[side] = self._new_slot(time, item)
                elif family.is_edited and "TIME_VALUE" not in self._slots[slots[side]].attrib:
                    self._slots[slots[side]].set("TIME_VALUE", str(time - self._origin))  # It stays where it was seen.
                if is_subdivision:
                    shared.setdefault(time, slots[side])
            item.slots = first, last = slots[0], slots[1]
            item.has_new_slots = item.slots != slots_of(elements[item])
            elements[item].attrib.update(TIME_SLOT_REF1=first, TIME_SLOT_REF2=last)

    def _new_slot(self, time: int, item: Item) -> str:
        if time < self._origin:
            raise ContentError(f"ELAN cannot hold {item}, as its time line starts at {self._origin / 1000:g} s")
        name = f"ts{next(self._slot_numbers)}"
        self._slots[name] = Element("TIME_SLOT", TIME_SLOT_ID=name, TIME_VALUE=str(time - self._origin))
        self._times[name] = time
        return name

    def _slots_in_use(self) -> set[str]:
        return {slot for item in self._root.iter("ALIGNABLE_ANNOTATION") for slot in slots_of(item)}

    def finish(self) -> None:
        """Put the time slots in order, as ELAN needs them, and refuse to leave a link that leads nowhere."""
        if (in_use := self._slots_in_use()) != self._slots_used:
            kept = [name for name in self._slots if name in in_use or name not in self._slots_used]
            self._order[:] = [self._slots[name] for name in sorted(kept, key=lambda name: self._times.get(name, 0))]
        if self._last_number:
            self.set_property(_LAST_NUMBER, str(self._last_number))
        removed = self._identifiers - {id_of(item) for tier in self._root.iter("TIER") for item in items_of(tier)}
        for link in self._root.iterfind("REF_LINK_SET/*"):
            if lost := removed.intersection(" ".join(link.get(key, "") for key in ("REF1", "REF2", "REFS")).split()):
                raise ContentError(f"the annotation {min(lost)} has been deleted, but a link in ELAN refers to it")


def _numbers_after(names: Iterable[str]) -> Iterator[int]:
    """The numbers above all those that end one of `names`."""
    digits = (name[len(name.rstrip("0123456789")) :][-18:] for name in names)
    return count(1 + max((int(each) for each in digits if each), default=0))


def _set_text(element: Element, item: Item, vocabulary: dict[str, str]) -> None:
    if _NOT_XML.search(item.text):
        raise ContentError(f"cannot hold the control character in the label at {item.shown.start / 1000:.3f} s")
    value = element.find("ANNOTATION_VALUE")
    (SubElement(element, "ANNOTATION_VALUE") if value is None else value).text = item.text
    element.attrib.pop("CVE_REF", None)
    if item.text in vocabulary:
        element.set("CVE_REF", vocabulary[item.text])


def _link(family: Family, elements: dict[Item, Element]) -> None:
    """Let symbolic annotations name their parent, and each the one before it."""
    if not family.is_edited or not family.parent:
        return
    previous = ""
    for item in family.items:
        elements[item].set("ANNOTATION_REF", family.parent.identifier)
        elements[item].attrib.pop("PREVIOUS_ANNOTATION", None)
        if previous:
            elements[item].set("PREVIOUS_ANNOTATION", previous)
        previous = item.identifier
