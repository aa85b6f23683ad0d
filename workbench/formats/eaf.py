"""Reading ELAN's EAF. Dependent tiers get times from their parents."""

import html
import re
import unicodedata
from collections import defaultdict
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from pathlib import PurePath, PurePosixPath
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from workbench.annotation.label import Label, Source
from workbench.annotation.model import Annotation, Tier
from workbench.annotation.tiling import tiled_annotation
from workbench.errors import ContentError
from workbench.formats.fields import check_count, loose_tier, to_number

Span = tuple[float, float]
# Far above real use: a richly glossed text has some hundreds of tiers, ten deep.
MAX_TIERS, MAX_DEPTH = 10_000, 100
RECORD_PROPERTY = "speech-workbench-sources"
_RECORD = re.compile(f'<PROPERTY NAME="{RECORD_PROPERTY}">([^<]*)</PROPERTY>')
POINTS = "workbench-points"  # ELAN has no points, so tiers of this type hold an annotation of 1 ms for each.
_LONGEST_POINT = 0.0015
_PER_SECOND = {"milliseconds": 1000, "NTSC-frames": 30000 / 1001, "PAL-frames": 25}


class ElanFile:
    """A parsed file. Its times are those of `recording`, which may start before the file's own time line does."""

    def __init__(self, data: bytes, recording: PurePath) -> None:
        check_count(data.count(b"<ANNOTATION>"))
        parser = ElementTree.XMLParser(target=ElementTree.TreeBuilder(insert_comments=True, insert_pis=True))
        try:
            self.root: Element = ElementTree.fromstring(data, parser)
        except ElementTree.ParseError as error:
            raise ContentError(f"not well-formed XML ({str(error).partition(':')[0]})", error.position[0]) from error
        if self.root.tag != "ANNOTATION_DOCUMENT":
            raise ContentError(f"not an ELAN file: it starts with <{self.root.tag}>")
        self.origin = _time_origin(self.root, recording)  # This is in milliseconds.
        self.tiers = _parents_first(_tiers(self.root))
        self.slot_times = _timed_slots(self.root, self.origin)  # The untimed slots that are in use are added next.
        self.spans = _aligned_spans(self.tiers, self.slot_times)
        _add_dependent_spans(self.tiers, self.spans)

    def loose_tier(self, element: Element) -> Tier:
        labels = [Label(*self.spans[id_of(item)], text_of(item), Source.UNKNOWN) for item in items_of(element)]
        tier = loose_tier(element.get("TIER_ID", ""), labels)
        if element.get("LINGUISTIC_TYPE_REF") == POINTS and all(label.duration < _LONGEST_POINT for label in labels):
            points = sorted(label._replace(end=label.start) for label in labels)
            tier = replace(tier.with_labels(points), is_points=True)
        return replace(tier, participant=element.get("PARTICIPANT", "").strip(), parent=element.get("PARENT_REF", ""))

    def annotation(self) -> Annotation:
        return tiled_annotation([self.loose_tier(element) for element in self.root.iter("TIER")])


def parse(data: bytes, recording: PurePath) -> Annotation:
    return ElanFile(data, recording).annotation()


def _time_origin(root: Element, recording: PurePath) -> int:
    """The offset of the linked file that is most like the recording: by name, by stem, by being audio, or the first."""

    def likeness(link: Element) -> tuple[bool, bool, bool]:
        urls = (unquote(link.get(key, "")).replace("\\", "/") for key in ("MEDIA_URL", "RELATIVE_MEDIA_URL"))
        linked, own = [_comparable(url) for url in urls], _comparable(recording.name)
        is_audio = link.get("MIME_TYPE", "").startswith("audio")
        return any(path.name == own.name for path in linked), any(path.stem == own.stem for path in linked), is_audio

    link = max(root.iterfind("HEADER/MEDIA_DESCRIPTOR"), key=likeness, default=None)
    return 0 if link is None else round(to_number(link.get("TIME_ORIGIN", "")) or 0)


def _comparable(path: str) -> PurePosixPath:
    return PurePosixPath(unicodedata.normalize("NFC", path).casefold())


def items_of(tier: Element) -> list[Element]:
    return [item for item in tier.iterfind("ANNOTATION/*") if item.tag in ("ALIGNABLE_ANNOTATION", "REF_ANNOTATION")]


def text_of(item: Element) -> str:
    return item.findtext("ANNOTATION_VALUE", "")


def id_of(item: Element) -> str:
    return item.get("ANNOTATION_ID", "")


def slots_of(item: Element) -> tuple[str, str]:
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
    owners = {id_of(item): tier for tier in tiers for item in items_of(tier)}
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


def _timed_slots(root: Element, origin: int) -> dict[str, float]:
    per_second = _PER_SECOND.get(next((h.get("TIME_UNITS", "") for h in root.iter("HEADER")), ""), 1000)
    values = {slot.get("TIME_SLOT_ID", ""): to_number(slot.get("TIME_VALUE", "")) for slot in root.iter("TIME_SLOT")}
    offset = origin * per_second / 1000
    return {slot: (value + offset) / per_second for slot, value in values.items() if value is not None}


def _aligned_spans(tiers: list[Element], times: dict[str, float]) -> dict[str, Span]:
    """Untimed slots divide the time between the timed ones on either side equally, as ELAN shows them."""
    spans = {}
    for tier in tiers:
        items = list(tier.iter("ALIGNABLE_ANNOTATION"))
        following = dict(map(slots_of, items))
        for first in [slot for slot in following if slot in times]:
            chain = [following[first]]
            while chain[-1] not in times and chain[-1] in following:
                chain.append(following.pop(chain[-1]))  # each link is followed once, even in a loop
            if chain[-1] in times:
                step = (times[chain[-1]] - times[first]) / len(chain)
                times.update((slot, times[first] + step * n) for n, slot in enumerate(chain[:-1], 1))
        for item in items:
            start, end = map(times.get, slots_of(item))
            if start is None or end is None or end < start:
                raise ContentError(f"annotation {id_of(item)} on “{tier.get('TIER_ID')}” has no usable times")
            spans[id_of(item)] = start, end
    return spans


def _add_dependent_spans(tiers: list[Element], spans: dict[str, Span]) -> None:
    """Annotations that refer to one parent share its time equally, in their chained order."""
    for tier in tiers:
        families: dict[str, list[Element]] = defaultdict(list)
        for item in tier.iter("REF_ANNOTATION"):
            families[item.get("ANNOTATION_REF", "")].append(item)
        for parent, children in families.items():
            if parent not in spans:
                raise ContentError(f"annotation {id_of(children[0])} refers to {parent}, which does not exist")
            start, end = spans[parent]
            edges = [start + (end - start) * n / len(children) for n in range(len(children))] + [end]
            spans.update((id_of(child), (edges[n], edges[n + 1])) for n, child in enumerate(_chained(children)))


def _chained(children: list[Element]) -> list[Element]:
    after = {child.get("PREVIOUS_ANNOTATION"): child for child in children}
    ordered: list[Element] = []
    previous = None
    while previous in after:
        ordered.append(after.pop(previous))
        previous = id_of(ordered[-1])
    return ordered if len(ordered) == len(children) else children


def embedded_record(data: bytes) -> str | None:
    """The record of the labels' sources that the workbench put in the header, where ELAN keeps it."""
    match = _RECORD.search(data.partition(b"</HEADER>")[0].decode(errors="replace"))
    return html.unescape(match[1]) if match else None
