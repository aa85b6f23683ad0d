"""Rendering labels as an EAF, by changing an earlier one, or an empty one, no more than they require."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from workbench.annotation.model import Annotation, Role, Tier
from workbench.annotation.tiling import tiled_annotation
from workbench.errors import ContentError
from workbench.formats.eaf import RECORD_PROPERTY, ElanFile, id_of, items_of, text_of
from workbench.formats.eaf_elements import Elements
from workbench.formats.eaf_hierarchy import Constraint, Dependence, Family, Parents
from workbench.formats.eaf_pairing import Existing, Extent, Item, paired
from workbench.formats.media_names import audio_beside
from workbench.storage import numbered, read_bytes

_PARENT_ROLES = {Role.WORDS: (Role.UTTERANCES,), Role.PHONES: (Role.WORDS, Role.UTTERANCES)}
_MEDIA_TYPES = {".wav": "audio/x-wav", ".mp4": "video/mp4", ".mov": "video/quicktime"}
_NO_PARENTS = Parents("", [])


def render_new(annotation: Annotation, target: Path, audio: Path | None, record: str) -> str:
    """A file for `target` that links to `audio`. `record` is what is known of the labels' sources."""
    root = Element(
        "ANNOTATION_DOCUMENT",
        {"AUTHOR": "", "DATE": datetime.now(UTC).isoformat(timespec="seconds"), "FORMAT": "3.0", "VERSION": "3.0"}
        | {"xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance"}
        | {"xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd"},
    )
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    if audio:
        link = {"MEDIA_URL": audio.absolute().as_uri(), "RELATIVE_MEDIA_URL": _relative_url(audio, target)}
        SubElement(header, "MEDIA_DESCRIPTOR", link, MIME_TYPE=_MEDIA_TYPES.get(audio.suffix.lower(), "audio/*"))
    return _rendered(ElanFile(ElementTree.tostring(root), target), annotation, record)


def render_changed(annotation: Annotation, earlier: Path, target: Path, record: str) -> str:
    """The file `earlier` with the tiers of `annotation` in place of its own, to be written to `target`."""
    data = read_bytes(earlier)
    file = ElanFile(data, audio_beside(earlier) or earlier)
    if any(header.get("TIME_UNITS", "").endswith("frames") for header in file.root.iter("HEADER")):
        raise ContentError("counts time in video frames, which the workbench cannot write")
    _relink(file.root, earlier, target)
    comments = re.findall(r"<!--.*?-->", data.partition(b"<ANNOTATION_DOCUMENT")[0].decode(errors="replace"), re.DOTALL)
    return _rendered(file, annotation, record, "".join(f"{comment}\n" for comment in comments))


def _relative_url(file: Path, eaf: Path) -> str:
    with suppress(ValueError):  # On Windows there is no relative path to another drive.
        path = Path(os.path.relpath(file.absolute(), eaf.absolute().parent)).as_posix()
        return path if path.startswith("../") else f"./{path}"
    return file.absolute().as_uri()


def _relink(root: Element, earlier: Path, target: Path) -> None:
    """Keep relative links working from another folder."""
    for link in root.iterfind("HEADER/*"):
        for key in {"RELATIVE_MEDIA_URL", "RELATIVE_LINK_URL"} & link.attrib.keys():
            path = unquote(link.attrib[key]).removeprefix("file:/")
            if (earlier.parent / path).is_file() and not (target.parent / path).exists():
                link.set(key, _relative_url(earlier.parent / path, target))


def _rendered(file: ElanFile, annotation: Annotation, record: str, opening: str = "") -> str:
    elements = Elements(file)
    _Update(file, elements, annotation).apply()
    elements.set_property(RECORD_PROPERTY, record)
    elements.finish()
    ElementTree.indent(file.root, "    ")
    text = ElementTree.tostring(file.root, encoding="unicode").replace("\r", "&#13;")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{opening}{text}\n'


@dataclass(frozen=True)
class _Written:
    """A tier that is in the file as it should be."""

    element: Element
    constraint: Constraint
    parent: "_Written | None"
    annotations: Parents


class _Update:
    """Gives a file's tiers their new annotations, parents first, and then adds the tiers that are new."""

    def __init__(self, file: ElanFile, elements: Elements, annotation: Annotation) -> None:
        self._file, self._elements = file, elements
        self._tiers: dict[str, Tier] = {}
        for tier in annotation.tiers:
            name = next(name for name in numbered(tier.name or "tier", " ") if name not in self._tiers)
            self._tiers[name] = replace(tier, name=name)
        self._named = {_name(element): element for element in file.tiers}
        self._items = {id_of(item): (item, element) for element in file.tiers for item in items_of(element)}
        self._new = {name: tier for name, tier in self._tiers.items() if name not in self._named}
        self._written: dict[str, _Written] = {}
        self._were: dict[Element, Parents] = {}  # These are each tier's annotations before the change.

    def apply(self) -> None:
        for element in self._file.tiers:
            self._change(element)
        for role in (None, Role.WORDS, Role.PHONES):
            for tier in self._new.values():
                if (tier.role if tier.role in _PARENT_ROLES else None) is role:
                    self._add(tier)
        root = self._file.root
        ordered = (self._written[name].element for name in self._tiers if name in self._written)
        root[:] = [next(ordered) if child.tag == "TIER" else child for child in root]

    def _change(self, element: Element) -> None:
        parts = self._parts_for(element)
        if not parts:
            self._file.root.remove(element)
            return
        name, parent_element = parts[0].name, self._parent_of(element)
        parent = None if parent_element is None else self._written.get(_name(parent_element))
        if parent_element is not None and not parent:
            raise ContentError(f"ELAN cannot hold “{name}” without its parent tier “{_name(parent_element)}”")
        constraint = self._constraint(element, parent)
        existing = list(self._existing(element, parent_element))
        self._were[element] = Parents(name, [Item(old.extent, old.text, old) for old in existing])
        element.set("TIER_ID", name)
        if parent and element.get("PARENT_REF") in self._named:
            element.set("PARENT_REF", _name(self._named[element.attrib["PARENT_REF"]]))
        self._fill(element, constraint, parent, self._families(parts, existing, constraint, parent))

    def _parts_for(self, element: Element) -> list[Tier]:
        """The tier that an element has become, and any on which its overlapping annotations are shown."""
        first, *others = tiled_annotation([self._file.loose_tier(element)]).tiers
        tier = self._tiers.get(first.name) if first.name not in self._written else None
        tier = tier or self._renamed(first)
        return [tier, *(self._new.pop(part.name) for part in others if part.name in self._new)] if tier else []

    def _renamed(self, old: Tier) -> Tier | None:
        """The new tier that has most of the labels of one that has gone, or that is as blank as it was."""

        def content(tier: Tier) -> set[tuple[Extent, str]]:
            return {(Extent.of(label.start, label.end), label.text) for label in tier.labelled}

        labels = content(old)
        for name, tier in self._new.items():
            if 2 * len(labels & content(tier)) > len(labels) or (old.is_blank and tier.is_blank):
                return self._new.pop(name)
        return None

    def _parent_of(self, element: Element) -> Element | None:
        """Annotations' own references count first, as some files name a parent that does not exist."""
        if (child := next(element.iter("REF_ANNOTATION"), None)) is not None:
            return self._items[child.get("ANNOTATION_REF", "")][1]
        return self._named.get(element.attrib["PARENT_REF"]) if "PARENT_REF" in element.attrib else None

    def _constraint(self, element: Element, parent: _Written | None) -> Constraint:
        """The constraint of the tier's type, unless the annotations that it has contradict that."""
        if not parent:
            return Constraint.NONE
        kind = self._elements.types.get(element.get("LINGUISTIC_TYPE_REF"))
        stated = "" if kind is None else kind.get("CONSTRAINTS", "")
        constraint = next((each for each in Constraint if each and each == stated), Constraint.INCLUDED_IN)
        if element.find("ANNOTATION/REF_ANNOTATION") is not None:
            return constraint if constraint.is_symbolic else Constraint.SYMBOLIC_SUBDIVISION
        is_timed = element.find("ANNOTATION/ALIGNABLE_ANNOTATION") is not None
        return Constraint.INCLUDED_IN if is_timed and constraint.is_symbolic else constraint

    def _existing(self, element: Element, parent_tier: Element | None) -> Iterator[Existing]:
        spans = self._file.spans
        for item in sorted(items_of(element), key=lambda item: spans[id_of(item)]):
            start, end = spans[id_of(item)]
            extent, parent = Extent.of(start, end), None
            if item.tag == "REF_ANNOTATION":
                parent = self._items[item.attrib["ANNOTATION_REF"]][0]
            elif parent_tier is not None and (around := self._were[parent_tier].around(extent)) and around.old:
                parent = around.old.element
            yield Existing(item, extent, text_of(item), parent, start == end)

    def _families(
        self, parts: list[Tier], existing: list[Existing], constraint: Constraint, parent: _Written | None
    ) -> list[Family]:
        parents = parent.annotations if parent else _NO_PARENTS
        items = paired(parts, existing, parents.hold if parent else lambda extent: extent.start >= self._file.origin)
        return Dependence(parts[0].name, constraint, parents, bool(parts[0].model)).families(items, existing)

    def _fill(self, element: Element, constraint: Constraint, parent: _Written | None, families: list[Family]) -> None:
        self._elements.fill(element, constraint, families)
        items = sorted((item for family in families for item in family.items), key=lambda item: item.shown)
        self._written[_name(element)] = _Written(element, constraint, parent, Parents(_name(element), items))

    def _add(self, tier: Tier) -> None:
        """Words and phones become children of the first tier that can hold them. Any other tier stands alone."""
        for parent, constraint in self._places_for(tier):
            try:
                families = self._families([tier], [], constraint, parent)
            except ContentError:
                continue
            has_gaps = any(not item.text for family in families for item in family.items)
            if constraint is not Constraint.TIME_SUBDIVISION or not has_gaps:
                self._add_under(parent, tier, constraint, families)
                return
        self._add_under(None, tier, Constraint.NONE, self._families([tier], [], Constraint.NONE, None))

    def _places_for(self, tier: Tier) -> Iterator[tuple[_Written, Constraint]]:
        for role in () if tier.is_blank else _PARENT_ROLES.get(tier.role, ()):
            for other in self._tiers.values():
                parent = self._written.get(other.name) if (other.role, other.speaker) == (role, tier.speaker) else None
                if parent and role is Role.WORDS and not parent.constraint.is_symbolic:
                    yield parent, Constraint.TIME_SUBDIVISION
                while parent and parent.constraint.is_symbolic:  # Such a tier can have no children with times.
                    parent = parent.parent
                if parent:
                    yield parent, Constraint.INCLUDED_IN

    def _add_under(self, parent: _Written | None, tier: Tier, constraint: Constraint, families: list[Family]) -> None:
        inherited = parent.element.get("PARTICIPANT", "") if parent else ""
        parent_name = _name(parent.element) if parent else ""
        element = self._elements.add_tier(
            tier.name, constraint, tier.is_points, parent_name, tier.participant or inherited
        )
        self._fill(element, constraint, parent, families)


def _name(tier: Element) -> str:
    return tier.get("TIER_ID", "")
