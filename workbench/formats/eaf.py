"""ELAN's EAF. Dependent tiers are read with times resolved from their parents; written tiers are independent."""

import html
import re
from collections import defaultdict
from datetime import UTC, datetime
from graphlib import CycleError, TopologicalSorter
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from workbench.annotation.label import Label, Source
from workbench.annotation.model import Annotation
from workbench.annotation.tiling import tiled_annotation
from workbench.errors import ContentError
from workbench.formats.fields import check_count, loose_tier, to_number
from workbench.storage import numbered

Span = tuple[float, float]
# Far above real use: a richly glossed text has some hundreds of tiers, ten deep.
MAX_TIERS, MAX_DEPTH = 10_000, 100
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_PROPERTY = "speech-workbench-sources"
RECORD = re.compile(f'<PROPERTY NAME="{_PROPERTY}">([^<]*)</PROPERTY>')
_PER_SECOND = {"milliseconds": 1000, "NTSC-frames": 30000 / 1001, "PAL-frames": 25}


def parse(data: bytes) -> Annotation:
    check_count(data.count(b"<ANNOTATION>"))
    try:
        root = ElementTree.fromstring(data)
    except ElementTree.ParseError as error:
        raise ContentError(f"not well-formed XML ({str(error).partition(':')[0]})", error.position[0]) from error
    if root.tag != "ANNOTATION_DOCUMENT":
        raise ContentError(f"not an ELAN file: it starts with <{root.tag}>")
    ordered = _parents_first(_tiers(root))
    spans = _aligned_spans(root, ordered)
    _add_dependent_spans(ordered, spans)
    tiers = []
    for tier in root.iter("TIER"):
        items = tier.iterfind("ANNOTATION/*")
        labels = [Label(*spans[_id(item)], item.findtext("ANNOTATION_VALUE", ""), Source.UNKNOWN) for item in items]
        tiers.append(loose_tier(tier.get("TIER_ID", ""), labels))
    return tiled_annotation(tiers)


def _id(item: Element) -> str:
    return item.get("ANNOTATION_ID", "")


def _slots(item: Element) -> tuple[str, str]:
    return item.get("TIME_SLOT_REF1", ""), item.get("TIME_SLOT_REF2", "")


def _tiers(root: Element) -> list[Element]:
    tiers = list(root.iter("TIER"))
    if len(tiers) > MAX_TIERS:
        raise ContentError(f"holds more than the limit of {MAX_TIERS:,} tiers")
    for tier in tiers:
        if tier.find(".//TIER") is not None:
            raise ContentError(f"the tier “{tier.get('TIER_ID')}” has another written inside it")
    return tiers


def _parents_first(tiers: list[Element]) -> list[Element]:
    """Annotations' own references say which tiers come first, as some files name a parent that does not exist."""
    owners = {_id(item): tier for tier in tiers for item in tier.iterfind("ANNOTATION/*")}
    named = {tier.get("TIER_ID", ""): tier for tier in tiers}
    sorter: TopologicalSorter[Element] = TopologicalSorter(dict.fromkeys(tiers, ()))
    for tier in tiers:
        parents = {owners.get(item.get("ANNOTATION_REF", "")) for item in tier.iter("REF_ANNOTATION")}
        if "PARENT_REF" in tier.attrib:
            parents.add(named.get(tier.attrib["PARENT_REF"]))
        sorter.add(tier, *(parent for parent in parents if parent is not None))
    try:
        sorter.prepare()
    except CycleError as error:
        raise ContentError(f"the tier “{error.args[1][0].get('TIER_ID')}” is its own ancestor") from error
    ordered: list[Element] = []
    for _ in range(MAX_DEPTH):
        generation = sorter.get_ready()
        sorter.done(*generation)
        ordered += generation
    if sorter.is_active():
        raise ContentError(f"its tiers depend on each other more than the limit of {MAX_DEPTH} deep")
    return ordered


def _aligned_spans(root: Element, tiers: list[Element]) -> dict[str, Span]:
    """Untimed slots divide the time between the timed ones on either side equally, as ELAN shows them."""
    per_second = _PER_SECOND.get(next((h.get("TIME_UNITS", "") for h in root.iter("HEADER")), ""), 1000)
    values = {slot.get("TIME_SLOT_ID"): to_number(slot.get("TIME_VALUE", "")) for slot in root.iter("TIME_SLOT")}
    times = {slot: value / per_second for slot, value in values.items() if value is not None}
    spans = {}
    for tier in tiers:
        items = list(tier.iter("ALIGNABLE_ANNOTATION"))
        following = dict(map(_slots, items))
        for first in [slot for slot in following if slot in times]:
            chain = [following[first]]
            while chain[-1] not in times and chain[-1] in following:
                chain.append(following.pop(chain[-1]))  # each link is followed once, even in a loop
            if chain[-1] in times:
                step = (times[chain[-1]] - times[first]) / len(chain)
                times.update((slot, times[first] + step * n) for n, slot in enumerate(chain[:-1], 1))
        for item in items:
            start, end = map(times.get, _slots(item))
            if start is None or end is None or end < start:
                raise ContentError(f"annotation {_id(item)} on “{tier.get('TIER_ID')}” has no usable times")
            spans[_id(item)] = start, end
    return spans


def _add_dependent_spans(tiers: list[Element], spans: dict[str, Span]) -> None:
    """Annotations that refer to one parent share its time equally, in their chained order."""
    for tier in tiers:
        families: dict[str, list[Element]] = defaultdict(list)
        for item in tier.iter("REF_ANNOTATION"):
            families[item.get("ANNOTATION_REF", "")].append(item)
        for parent, children in families.items():
            if parent not in spans:
                raise ContentError(f"annotation {_id(children[0])} refers to {parent}, which does not exist")
            start, end = spans[parent]
            edges = [start + (end - start) * n / len(children) for n in range(len(children))] + [end]
            spans.update((_id(child), (edges[n], edges[n + 1])) for n, child in enumerate(_chained(children)))


def _chained(children: list[Element]) -> list[Element]:
    after = {child.get("PREVIOUS_ANNOTATION"): child for child in children}
    ordered: list[Element] = []
    previous = None
    while previous in after:
        ordered.append(after.pop(previous))
        previous = _id(ordered[-1])
    return ordered if len(ordered) == len(children) else children


def embedded_record(data: bytes) -> str | None:
    """The record of the labels' sources that `render` put in the header, where ELAN keeps it."""
    match = RECORD.search(data.partition(b"</HEADER>")[0].decode(errors="replace"))
    return html.unescape(match[1]) if match else None


def render(annotation: Annotation, audio_name: str | None = None, record: str = "") -> str:
    """ELAN has no points, so each becomes an annotation of 1 ms; tiers of one name are numbered."""
    if annotation.start < 0:
        raise ContentError("ELAN cannot hold times before zero")
    root = Element(
        "ANNOTATION_DOCUMENT",
        {"AUTHOR": "", "DATE": datetime.now(UTC).isoformat(timespec="seconds"), "FORMAT": "3.0", "VERSION": "3.0"}
        | {"xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance"}
        | {"xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd"},
    )
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    if audio_name:
        link = f"./{audio_name}"
        SubElement(header, "MEDIA_DESCRIPTOR", MEDIA_URL=link, RELATIVE_MEDIA_URL=link, MIME_TYPE="audio/x-wav")
    if record:
        SubElement(header, "PROPERTY", NAME=_PROPERTY).text = record
    order = SubElement(root, "TIME_ORDER")
    slots: list[int] = []
    names: set[str] = set()
    for tier in annotation.tiers:
        name = next(name for name in numbered(tier.name or "tier", " ") if name not in names)
        names.add(name)
        element = SubElement(root, "TIER", LINGUISTIC_TYPE_REF="default-lt", TIER_ID=name)
        for label in (label for label in tier.labels if label.text or tier.is_points):
            if _NOT_XML.search(label.text):
                raise ContentError(f"cannot hold the control character in the label at {label.start:.3f} s")
            slots += [round(label.start * 1000), max(round(label.end * 1000), round(label.start * 1000) + 1)]
            item = SubElement(
                SubElement(element, "ANNOTATION"),
                "ALIGNABLE_ANNOTATION",
                ANNOTATION_ID=f"a{len(slots) // 2}",
                TIME_SLOT_REF1=f"ts{len(slots) - 1}",
                TIME_SLOT_REF2=f"ts{len(slots)}",
            )
            SubElement(item, "ANNOTATION_VALUE").text = label.text
    for number, time in sorted(enumerate(slots, 1), key=lambda slot: slot[1]):
        SubElement(order, "TIME_SLOT", TIME_SLOT_ID=f"ts{number}", TIME_VALUE=str(time))
    kind = {"GRAPHIC_REFERENCES": "false", "LINGUISTIC_TYPE_ID": "default-lt", "TIME_ALIGNABLE": "true"}
    SubElement(root, "LINGUISTIC_TYPE", kind)
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + ElementTree.tostring(root, encoding="unicode") + "\n"
