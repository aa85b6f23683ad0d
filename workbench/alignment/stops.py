"""Bringing every phone set's stops to one convention: a closure, then a release."""

import numpy as np

from workbench.acoustics import front_ends
from workbench.acoustics.sound import Sound
from workbench.annotation.label import Label, Source
from workbench.datasets.utterances import Segment, Utterance
from workbench.phonetics import ipa
from workbench.phonetics.phone_sets import Phone, PhoneSet

_STEP = 0.002
_FILTERS = front_ends.mel_filters(6, 800, 7600)
_LEAST_RISE = 1.2  # mean log power, about 5 dB; what data gave it is not recorded


def burst_time(sound: Sound, start: float, end: float) -> float | None:
    """Where energy above 800 Hz first rises about as sharply as it ever does within a stop, if it clearly does."""
    times = np.arange(start - 6 * _STEP, end + 3 * _STEP, _STEP)
    if len(times) < 13:
        return None
    level = np.log(front_ends.band_powers(sound, _FILTERS, 0.005, times) + 1e-12).mean(axis=1)
    rise = np.convolve(level, [1 / 3] * 3 + [-1 / 6] * 6, "valid")[:-3]  # rise[n] is at start + n steps
    if rise.max() < _LEAST_RISE:
        return None
    first = int(np.argmax(rise >= max(_LEAST_RISE, 0.7 * rise.max())))
    return start + _STEP * (first + int(np.argmax(rise[first : first + 4])))


def labelled_part(phone: Phone | Segment, before: Phone | Segment | None, phone_set: PhoneSet) -> str:
    """The IPA for what a label covers, in sets where a stop's label is its closure and one label serves all
    releases.
    """
    if phone_set.stops == "closure" and ipa.has_closure(phone.ipa) and len(ipa.parts(phone.ipa)) == 1:
        return ipa.closure_of(phone.ipa)
    is_release = phone_set.release and phone.symbol == phone_set.release
    return before.ipa if is_release and before and ipa.has_closure(before.ipa) else phone.ipa


def units(utterance: Utterance, phone_set: PhoneSet) -> list[Label]:
    """The utterance's phones in IPA, with closures apart from releases, and pauses blank."""
    pairs = zip(utterance.segments, [None, *utterance.segments], strict=False)
    return [unit for segment, before in pairs for unit in units_of(utterance, segment, before, phone_set)]


def units_of(utterance: Utterance, segment: Segment, before: Segment | None, phone_set: PhoneSet) -> list[Label]:
    """One phone's units."""
    parts = [(segment.start, segment.end, labelled_part(segment, before, phone_set))]
    if phone_set.stops == "whole" and ipa.has_closure(segment.ipa):
        parts = _divided(utterance, segment, after_pause=before is None or not before.ipa)
    source = Source.PERSON if segment.trusted else Source.MODEL
    return [Label(start, end, text, source) for start, end, text in parts if end > start]


def _divided(utterance: Utterance, stop: Segment, after_pause: bool) -> list[tuple[float, float, str]]:
    burst = burst_time(utterance.audio.read(stop.start - 0.03, stop.end + 0.03), stop.start, stop.end)
    if burst is None:  # a closure after a pause cannot be heard, so only a release will have been labelled
        is_affricate = len(ipa.parts(stop.ipa)) > 1
        burst = stop.start if after_pause else (2 * stop.start + stop.end) / 3 if is_affricate else stop.end
    return [(stop.start, burst, ipa.closure_of(stop.ipa)), (burst, stop.end, stop.ipa)]
