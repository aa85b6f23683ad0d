"""Which channel to align each speaker's turns with."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from workbench.alignment.aligner import Aligner
from workbench.alignment.phone_model import PhoneModel, PosteriorCache
from workbench.alignment.transcript_network import Word
from workbench.annotation.label import Span
from workbench.corpus.catalogue import Catalogue
from workbench.corpus.recordings import Recording
from workbench.corpus.speaker_channels import channels_note, seldom_talk_alone
from workbench.corpus.turns import Turn
from workbench.learning.decoder import NoPath
from workbench.progress import Progress

# Channels that correlate more than this hold the same sound. It is what two voices give if each leaks in at -10 dB.
_ALIKE = 0.6
# A frame must fit its speaker's channel by so much better than the other. Eight pairs of TIMIT sentences gave 0.79 or
# more where each voice leaked in at -20 dB, and 0.21 or less at -1 dB.
_CLEARLY = 0.4
_FORCING = 20.0  # With this tolerance, words are hardly ever skipped, and their misfit is still counted.


def channels_of_turns(
    catalogue: Catalogue,
    recording: Recording,
    said: Sequence[Turn],
    model: PhoneModel,
    pronounce: Callable[[Sequence[str]], list[Word]],
    progress: Progress,
) -> dict[str, int]:
    """Return each speaker's channel, if they have one each.

    Loudness shows that, unless two speakers' turns coincide. Then each one's words are tried on both channels.
    """
    audio, speech = catalogue.audio(recording), defaultdict[str, list[Span]](list)
    for turn in said:
        speech[turn.speaker].append((turn.start, turn.end or audio.duration))
    if found := catalogue.found_channels(recording, speech, progress):
        return found
    if len(speech) != 2 or audio.channels != 2 or not catalogue.leaves_channels_open(recording, speech):
        return {}
    if not seldom_talk_alone(audio, speech) or abs(audio.survey().correlation(0, 1)) > _ALIKE:
        return {}
    aligners = [Aligner(PosteriorCache(model, channel), _FORCING) for channel in audio.each_channel]
    for speaker in speech:
        turn = max((turn for turn in said if turn.speaker == speaker), key=lambda turn: len(turn.words))
        words = pronounce(turn.words)
        try:
            misfits = [aligner.align(words, progress.silent(), turn.start, turn.end).misfit for aligner in aligners]
        except NoPath:
            continue
        if np.ptp(misfits) >= _CLEARLY:
            found[speaker] = int(np.argmin(misfits)) + 1
    if len(set(found.values())) == 2:
        progress.note(channels_note(recording.name, found))
        return found
    progress.note(
        f"The channels of {recording.name} differ, but were mixed, since it is unclear whose each is. "
        "If its speakers have one each, set speaker_channels."
    )
    return {}
