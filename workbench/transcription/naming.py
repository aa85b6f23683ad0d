"""Finding a recording's speakers, under the names that they have already or else under new ones."""

import numpy as np

from workbench.annotation.label import Span
from workbench.annotation.model import Annotation, Role
from workbench.corpus.corpus import Corpus
from workbench.corpus.recordings import Recording
from workbench.progress import Progress
from workbench.transcription.diarisation import Floor, channel_levels, floor, floors, named, unleaked
from workbench.transcription.turn_edits import free_name, speakers_in


def named_floors(
    corpus: Corpus, recording: Recording, onto: Annotation, span: Span, count: int | None, progress: Progress
) -> tuple[list[Floor], list[list[str]], str]:
    """The floors, their speakers' names, and the name that a speaker who has had none now needs."""
    audio, declared = corpus.catalogue.audio(recording), corpus.catalogue.settings.speaker_channels
    if (
        len(set(declared.values())) == len(declared) > 1
        and max(declared.values()) <= audio.channels
        and not audio.channel
    ):
        indices = [channel - 1 for channel in declared.values()]
        masks = unleaked(channel_levels(audio, span, progress)[indices])
        found = [floor(audio.each_channel[n], span, mask, 1, progress) for n, mask in zip(indices, masks, strict=True)]
        return found, [[name] * len(own.talks) for name, own in zip(declared, found, strict=True)], ""
    found = floors(audio, span, count, progress)
    known = {name: tier.labelled for name, tier in onto.by_speaker(Role.WORDS).items()}
    known |= {name: tier.labelled for name, tier in onto.by_speaker(Role.UTTERANCES).items()}
    voices = np.array([voice for own in found for voice in own.voices])
    matches, taken = named(voices, known, audio, count, not count and len(found) == 1), speakers_in(onto)
    if not any(taken) and (len(matches) == 1 or set(matches) == {""}):
        return [own.by_name([""] * len(own.talks)) for own in found], [[""] * bool(len(own.talks)) for own in found], ""
    lone_name = free_name(taken) if "" in taken and matches else ""
    taken, flat = [*filter(None, [*taken, lone_name])], list[str]()
    for match in matches:
        flat.append(free_name(taken + flat) if match is None else match or lone_name)
    names = [[flat.pop(0) for _ in own.talks] for own in found]
    if len(found) > 1:
        listed = ", ".join(
            f"{name} on {own.audio.channel}" for own, each in zip(found, names, strict=True) for name in each
        )
        progress.note(f"The speakers of {recording.name} have channels of their own, which are used: {listed}.")
    if count and 0 < len(voices) < count:
        progress.note(f"Only {len(voices)} of the {count} speakers could be told apart in {recording.name}.")
    return (
        [own.by_name(each) for own, each in zip(found, names, strict=True)],
        [list(dict.fromkeys(each)) for each in names],
        lone_name,
    )
