"""Which of an utterance's labels count as a person's. `Label.trusted` decides, label by label."""

from collections.abc import Iterable

from workbench.annotation.label import Label
from workbench.annotation.model import Role
from workbench.datasets.utterances import Utterance
from workbench.phonetics.transcripts import words_in

_NEVER_A_REFERENCE = (Role.GUESSES, Role.ALTERNATIVE)


def own_labels(utterance: Utterance, name: str) -> list[Label]:
    """The labels that a person made or checked on the utterance's interval tier of this name."""
    for bare_name, tier in utterance.other_tiers.items():
        if bare_name.strip().casefold() == name.casefold() and tier.role not in _NEVER_A_REFERENCE:
            if tier.is_points or (utterance.tier_speaker and not tier.speaker):
                return []
            return [label._replace(text=label.text.strip()) for label in tier.labelled if label.trusted]
    return []


def has_own_labels(utterance: Utterance, names: Iterable[str]) -> bool:
    return any(own_labels(utterance, name) for name in names)


def has_trusted_phones(utterance: Utterance) -> bool:
    return any(segment.trusted for segment in utterance.segments if segment.ipa)


def has_been_gone_through(utterance: Utterance) -> bool:
    """Whether a person made or checked most of its phones, or finished a stretch of them."""
    is_partly_finished = bool(utterance.phones and utterance.phones.finished)
    return utterance.is_trusted or (is_partly_finished and has_trusted_phones(utterance))


def has_trusted_text(utterance: Utterance) -> bool:
    """Whether `Utterance.text` gives a person's words: they labelled or checked them, or wrote them beforehand."""
    sentences = utterance.annotation.by_speaker(Role.UTTERANCES).get(utterance.tier_speaker)
    written = [label.text for label in sentences.labelled if label.trusted] if sentences else []
    if utterance.words and (words := utterance.words.labelled) and all(label.trusted for label in words):
        return True
    said = words_in(utterance.text().casefold())
    return any(words_in(text.casefold()) == said for text in (utterance.recording.read_transcript(), " ".join(written)))
