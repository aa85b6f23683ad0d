"""A small EAF with every kind of tier, and a check of ELAN's rules that shares no code with the product."""

from itertools import pairwise
from xml.etree import ElementTree

SENTENCE = "The judge took a short pause before she spoke."


def _aligned(name, first, last, text):
    slots = f'TIME_SLOT_REF1="ts{first}" TIME_SLOT_REF2="ts{last}"'
    item = f'<ALIGNABLE_ANNOTATION ANNOTATION_ID="{name}" {slots}><ANNOTATION_VALUE>{text}</ANNOTATION_VALUE>'
    return f"<ANNOTATION>{item}</ALIGNABLE_ANNOTATION></ANNOTATION>"


def _dependent(name, parent, text, more=""):
    item = f'<REF_ANNOTATION ANNOTATION_ID="{name}" ANNOTATION_REF="{parent}" {more}>'
    return f"<ANNOTATION>{item}<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION>"


def _type(name, constraint, more=""):
    timed = str(not constraint.startswith("Symbolic")).lower()
    return f'<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="{name}" TIME_ALIGNABLE="{timed}" CONSTRAINTS="{constraint}" {more}/>'


def _entry(text):
    return f'<CV_ENTRY_ML CVE_ID="cv-{text}"><CVE_VALUE LANG_REF="eng">{text}</CVE_VALUE></CV_ENTRY_ML>'


def _document(slots, body, origin):
    times = ("" if time is None else f'TIME_VALUE="{time}"' for time in slots)
    order = "".join(f'<TIME_SLOT TIME_SLOT_ID="ts{number}" {time}/>' for number, time in enumerate(times, 1))
    return f"""<?xml version="1.0" encoding="UTF-8"?><!-- a remark -->
<ANNOTATION_DOCUMENT AUTHOR="Ana" DATE="2020-01-01T00:00:00Z" FORMAT="3.0" VERSION="3.0">
<HEADER TIME_UNITS="milliseconds">
<MEDIA_DESCRIPTOR MEDIA_URL="file:///film.mp4" MIME_TYPE="video/mp4" TIME_ORIGIN="9000"/>
<MEDIA_DESCRIPTOR MEDIA_URL="file:///a.wav" RELATIVE_MEDIA_URL="./a.wav"
 MIME_TYPE="audio/x-wav" TIME_ORIGIN="{origin}"/>
</HEADER><TIME_ORDER>{order}</TIME_ORDER>{body}</ANNOTATION_DOCUMENT>"""


# In the recording, its utterances are at 0.5-1.5 s and 2-3 s, and an empty one is at 3.2-3.4 s.
RICH = _document(
    [100, 200, 400, None, 1100, 1600, 2600, 2800, 3000],
    f"""<TIER TIER_ID="tx" LINGUISTIC_TYPE_REF="root" PARTICIPANT="Ana" ANNOTATOR="B">
{_aligned("a1", 1, 5, "the cats")}{_aligned("a2", 6, 7, "they sleep")}{_aligned("a3", 8, 9, "")}</TIER>
<TIER TIER_ID="words" LINGUISTIC_TYPE_REF="parts" PARENT_REF="tx" PARTICIPANT="Ana">
{_aligned("a4", 1, 4, "the")}{_aligned("a5", 4, 5, "cats")}</TIER>
<TIER TIER_ID="morphs" LINGUISTIC_TYPE_REF="pieces" PARENT_REF="words">
{_dependent("a6", "a5", "cat")}{_dependent("a7", "a5", "s", 'PREVIOUS_ANNOTATION="a6"')}</TIER>
<TIER TIER_ID="gloss" LINGUISTIC_TYPE_REF="tag" PARENT_REF="morphs">
{_dependent("a8", "a7", "PL", 'CVE_REF="cv-PL"')}</TIER>
<TIER TIER_ID="translation" LINGUISTIC_TYPE_REF="free" PARENT_REF="tx" LANG_REF="eng">
{_dependent("a9", "a1", "los gatos")}{_dependent("a10", "a2", "duermen")}</TIER>
<TIER TIER_ID="notes" LINGUISTIC_TYPE_REF="inside" PARENT_REF="tx">{_aligned("a11", 2, 3, "creak")}</TIER>
<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="root" TIME_ALIGNABLE="true"/>
{_type("parts", "Time_Subdivision")}{_type("pieces", "Symbolic_Subdivision")}{_type("inside", "Included_In")}
{_type("free", "Symbolic_Association")}{_type("tag", "Symbolic_Association", 'CONTROLLED_VOCABULARY_REF="tags"')}
<LANGUAGE LANG_ID="eng"/><CONSTRAINT STEREOTYPE="Time_Subdivision"/><CONSTRAINT STEREOTYPE="Symbolic_Subdivision"/>
<CONSTRAINT STEREOTYPE="Symbolic_Association"/><CONSTRAINT STEREOTYPE="Included_In"/>
<CONTROLLED_VOCABULARY CV_ID="tags">{_entry("PL")}{_entry("GEN")}</CONTROLLED_VOCABULARY>
<REF_LINK_SET LINK_SET_ID="links"><CROSS_REF_LINK REF_LINK_ID="l1" REF1="a2" REF2="a11"/></REF_LINK_SET>""",
    origin=400,
)


def transcribed_in_elan(duration):
    """One utterance, on a tier whose name is not its participant's, and its words, which have no times."""
    tier = f'<TIER TIER_ID="tx" LINGUISTIC_TYPE_REF="root" PARTICIPANT="A. B.">{_aligned("a1", 1, 2, SENTENCE)}</TIER>'
    words = "".join(
        _dependent(f"w{number}", "a1", word, f'PREVIOUS_ANNOTATION="w{number - 1}"' if number else "")
        for number, word in enumerate(SENTENCE.split())
    )
    tier += f'<TIER TIER_ID="words" LINGUISTIC_TYPE_REF="pieces" PARENT_REF="tx">{words}</TIER>'
    types = '<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="root"/>' + _type("pieces", "Symbolic_Subdivision")
    constraint = '<CONSTRAINT STEREOTYPE="Symbolic_Subdivision"/>'
    return _document([0, int(duration * 1000) - 20], tier + types + constraint, origin=20)


def canonical(path):
    return ElementTree.canonicalize(from_file=path, strip_text=True, with_comments=True)


def lawful(path):
    """Assert that a file keeps ELAN's rules, and return its root."""
    root = ElementTree.parse(path).getroot()
    order = {slot.get("TIME_SLOT_ID"): slot.get("TIME_VALUE") for slot in root.iter("TIME_SLOT")}
    times = {slot: int(time) for slot, time in order.items() if time}
    assert list(times.values()) == sorted(times.values())
    constraints = {kind.get("LINGUISTIC_TYPE_ID"): kind.get("CONSTRAINTS") for kind in root.iter("LINGUISTIC_TYPE")}
    items = {tier.get("TIER_ID"): tier.findall("ANNOTATION/*") for tier in root.iter("TIER")}
    identifiers = [item.get("ANNOTATION_ID") for tier in items.values() for item in tier]
    assert len(identifiers) == len(set(identifiers))
    for tier in root.iter("TIER"):
        own, constraint = items[tier.get("TIER_ID")], constraints[tier.get("LINGUISTIC_TYPE_REF")]
        assert bool(constraint) == ("PARENT_REF" in tier.attrib)
        parents = items[tier.get("PARENT_REF")] if constraint else []
        if constraint and constraint.startswith("Symbolic"):
            _check_symbolic(own, parents, constraint)
        else:
            _check_timed(list(map(_slots, own)), list(map(_slots, parents)), constraint, times, order)
    return root


def _slots(item):
    return item.attrib["TIME_SLOT_REF1"], item.attrib["TIME_SLOT_REF2"]


def _check_symbolic(own, parents, constraint):
    last = dict.fromkeys(parent.get("ANNOTATION_ID") for parent in parents)
    for item in own:
        assert item.get("PREVIOUS_ANNOTATION") == last[item.get("ANNOTATION_REF")]
        assert constraint == "Symbolic_Subdivision" or "PREVIOUS_ANNOTATION" not in item.attrib
        last[item.get("ANNOTATION_REF")] = item.get("ANNOTATION_ID")


def _check_timed(own, parents, constraint, times, order):
    assert all(slot in order for pair in own for slot in pair)
    spans = sorted((times[first], times[last]) for first, last in own if first in times and last in times)
    assert all(start < end for start, end in spans)
    assert all(left[1] <= right[0] for left, right in pairwise(spans))
    if constraint == "Included_In":
        outer = [(times[first], times[last]) for first, last in parents]
        assert all(any(low <= start and end <= high for low, high in outer) for start, end in spans)
    if constraint == "Time_Subdivision":
        following = dict(own)
        for slot, last in parents:
            while slot in following and (slot := following.pop(slot)) != last:
                assert slot in following
        assert not following
