"""Finding where a transcript's words and phones lie, a window at a time, and where it does not match."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from workbench.acoustics.front_ends import STEP
from workbench.alignment.alignment import NOBODY, Alignment
from workbench.alignment.boundaries import refine
from workbench.alignment.closures import with_silent_closures
from workbench.alignment.habits import with_habits
from workbench.alignment.phone_model import PhonePosteriors, PosteriorCache, unit_chain, with_onsets
from workbench.alignment.piece import Piece
from workbench.alignment.silence import words_over_silence
from workbench.alignment.transcript_network import EXTRA, PAUSE, SKIP, UNREAD, Node, TranscriptNetwork, Word
from workbench.alignment.unit_scores import UnitScores
from workbench.annotation.label import Label, Source
from workbench.annotation.model import Tier
from workbench.annotation.signature import signed
from workbench.encoders import frames
from workbench.learning.decoder import viterbi
from workbench.learning.graph import Chain, Run
from workbench.progress import Progress

_WINDOW, _LAST_WINDOW, _UNSETTLED = 3000, 4000, 400  # frames; the end of a window is decided with the next
_WINDOW_PHONES = 900
_UNWRITTEN = "speech that is not in the transcript"
NOT_HEARD = "is in the transcript but was not heard"
_SHORTEST_WORD = 0.05  # seconds; less than this is a scrap left where two windows meet
# What data gave these two is not recorded.
_MISMATCH_COST = 60.0  # It costs so much to start skipping words, or to hear speech that has none.
_DOUBT = 60.0  # by how much a word must fit worse than is tolerated before it is reported
# During another speaker's turn, a pause and a phone fit at most so much worse than the best phone does. These were the
# best of eight pairs on twenty mixtures of TIMIT sentences that overlap by up to a second.
_OTHER_VOICE, _DROWNED = 1.5, 4.0
_UNSPECIFIED = 1.5  # A noise or an unknown sound fits so much worse than the best phone. No data is recorded for it.
_HURRIED = 7  # With fewer frames than this for each phone, none is held to its usual least length.
_UNREAD_FRAMES = 5  # Each sound of a word with no pronunciation lasts at least so long. Fast speech has 15 a second.


@dataclass(frozen=True)
class Aligner:
    cache: PosteriorCache
    tolerance: float | None  # how much worse than the best phone a frame may fit; None forces everything
    is_broad: bool = True  # whether the phones are a dictionary's, and not a transcriber's
    others: Tier = NOBODY  # This has a label wherever somebody else has a turn.
    mismatch_cost: float = _MISMATCH_COST

    def align(
        self, words: Sequence[Word], progress: Progress, start: float = 0.0, end: float | None = None
    ) -> Alignment:
        """Within a span of the recording, by default the whole."""
        audio = self.cache.audio
        end = audio.duration if end is None else min(end, audio.duration)
        at, last = max(0, round(start / STEP)), min(max(1, round(end / STEP)), frames.frame_count(audio))
        alignment = Alignment(words, others=self.others, judges_slips=self.cache.model.tuning.follows_rate)
        done, first = 0, at
        while at < last:
            progress.report((at - first) / (last - first), "Aligning")
            is_last = last - at <= _LAST_WINDOW
            stop = last if is_last else at + _WINDOW
            posteriors = self.cache.between(at, stop, is_long=last - at > frames.PIECE)
            used, count = self._window(alignment, posteriors, at, done, is_last)
            at, done = at + used, done + count
        alignment.mismatches = [m for m in alignment.mismatches if m.text != _UNWRITTEN or m.duration >= _SHORTEST_WORD]
        if missing := [word for word in words[done:] if not word.is_optional]:
            alignment.mismatches.append(
                Label(min(start, end) if first >= last else end, end, not_heard(missing), Source.MODEL)
            )
        for index, edge in ((0, {"start": max(0.0, start)}), (-1, {"end": end})) if alignment.pieces else ():
            alignment.pieces[index] = alignment.pieces[index]._replace(**edge)  # type: ignore[arg-type]
        model = self.cache.model
        alignment.pieces = with_habits(with_silent_closures(alignment.pieces, words, model.tuning), model.habits)
        return alignment

    def _window(
        self, alignment: Alignment, posteriors: PhonePosteriors, at: int, done: int, is_last: bool
    ) -> tuple[int, int]:
        """Add what is settled in this window, and return how many frames and words that is."""
        sizes = np.cumsum([word.size for word in alignment.words[done : done + 2 * _WINDOW_PHONES]])
        words = alignment.words[done : done + 1 + int(np.searchsorted(sizes, _WINDOW_PHONES * (1 + is_last)))]
        model, mismatch_cost = self.cache.model, None if self.tolerance is None else -self.mismatch_cost
        built = TranscriptNetwork.of(words, model.phones, self.is_broad, mismatch_cost, model.tuning.hears_gestures)
        if not is_last or done + len(words) < len(alignment.words):
            built.network.final = dict.fromkeys(range(len(built.nodes)), 0.0)
        scores, units = UnitScores(self.cache.model, posteriors, list(built.units), self.is_broad), built.units
        for name, column in units.items():
            if name in (EXTRA, SKIP, "*"):  # a noise that the transcript mentions is cheaper than one that it does not
                scores.likelihoods[:, column] = scores.best - (_UNSPECIFIED if name == "*" else self.tolerance or 0.0)
            elif name == UNREAD:  # It fits as a noise does, except that it cannot hide in a pause.
                is_speech = np.log(scores.probabilities[:, column].clip(0.01, 1))
                scores.likelihoods[:, column] = scores.best - _UNSPECIFIED + is_speech

        self._allow_for_others(scores, units, at)

        is_hurried = is_last and len(scores.best) < _HURRIED * sum(word.size for word in words)

        def chain(unit: int) -> Chain:
            if unit == units.get(UNREAD):
                lasting = Chain.lasting(unit, _UNREAD_FRAMES)  # It starts where a phone seems to, as any other does.
                return lasting._replace(columns=[len(units) + unit, *lasting.columns[1:]])
            if unit == units.get(SKIP):
                return Chain([unit], [-np.inf], [0.0])
            return unit_chain(unit, len(units), 2 if is_hurried else scores.units[unit].shortest)

        graph = built.network.expanded(chain)
        runs = graph.runs(viterbi(graph, with_onsets(scores.likelihoods, scores.onsets)).states)
        heard = [run for run in runs if built.nodes[run.node].unit != SKIP] or runs[:1]
        columns = np.array([built.network.labels[run.node] for run in heard])
        edges = np.array([0, *(run.first for run in heard[1:]), runs[-1].last])
        opens_word = np.diff([-1, *(built.nodes[run.node].word for run in heard)]) != 0
        inner, sureness, spreads, oddities = refine(scores, columns, edges, opens_word)
        cut, count = (runs[-1].last, _words_passed(built, runs, len(runs))) if is_last else _settled(built, runs)
        times = [signed(round((at + frame) * STEP, 4)) for frame in (0, *inner.tolist(), runs[-1].last)]
        kept = [run for run in heard if run.first < cut]
        times[0] = alignment.pieces[-1].end if alignment.pieces else times[0]
        times[len(kept)] = times[len(kept)] if kept and kept[-1].last <= cut else signed((at + cut) * STEP)
        silent = set[int]()
        if self.tolerance is not None:
            silent = words_over_silence(built, kept, scores.probabilities, self.cache.audio, at * STEP)
        for n, (run, column) in enumerate(zip(kept, columns, strict=False)):
            node = Node(PAUSE) if built.nodes[run.node].word in silent else built.nodes[run.node]
            node = node._replace(word=node.word + done, slot=at * 100_000 + node.slot) if node.word >= 0 else node
            confidence = min(1.0, float(scores.probabilities[run.first : run.last, column].mean()))
            is_near, spread = (round(float(sureness[n - 1]), 3), float(spreads[n - 1]) * STEP) if n else (None, 0.0)
            alignment.pieces.append(
                Piece(node, times[n], times[n + 1], confidence, is_near, spread, float(oddities[n]))
            )
        if self.tolerance is not None:
            self._report(
                alignment,
                built,
                words,
                [run._replace(last=min(run.last, cut)) for run in runs if run.first < cut],
                scores,
                at,
                silent,
            )
        return cut, count

    def _allow_for_others(self, scores: UnitScores, units: dict[str, int], at: int) -> None:
        """During another speaker's turn, a pause may sound like speech, and a phone may be drowned."""
        for turn in self.others.between(at * STEP, (at + len(scores.best)) * STEP):
            shared = slice(max(0, round(turn.start / STEP) - at), max(0, round(turn.end / STEP) - at))
            slack = np.array([_OTHER_VOICE if unit == PAUSE else _DROWNED for unit in units], np.float32)
            scores.likelihoods[shared] = np.maximum(scores.likelihoods[shared], scores.best[shared, None] - slack)

    def _report(
        self,
        alignment: Alignment,
        built: TranscriptNetwork,
        words: Sequence[Word],
        runs: list[Run],
        scores: UnitScores,
        at: int,
        silent: set[int],
    ) -> None:
        def kind(run: Run) -> tuple[str, int]:
            node = built.nodes[run.node]
            return (SKIP, -1) if node.word in silent else (node.unit, -1) if node.word < 0 else ("word", node.word)

        for (unit, word), group in groupby(runs, key=kind):
            own = list(group)
            fits = [
                scores.likelihoods[r.first : r.last, built.network.labels[r.node]] - scores.best[r.first : r.last]
                for r in own
            ]
            alignment.shortfall -= float(np.concatenate(fits).sum()) * (unit == "word")
            if unit == SKIP:
                numbers = dict.fromkeys(built.skips.get(run.node, built.nodes[run.node].word) for run in own)
                if not (missing := [words[number] for number in numbers if not words[number].is_optional]):
                    continue
                cause = not_heard(missing)
            elif unit == EXTRA:
                cause = _UNWRITTEN
            elif unit == "word" and np.sum(np.concatenate(fits) + self.tolerance) < -_DOUBT:
                cause = f"“{words[word].text}” does not sound like what is said"
            else:
                continue
            label = Label((at + own[0].first) * STEP, (at + own[-1].last) * STEP, cause, Source.MODEL)
            found = alignment.mismatches
            if found and found[-1].text == cause and label.start - found[-1].end < 2:
                label = label._replace(start=found.pop().start)
            found.append(label)


def not_heard(words: Sequence[Word]) -> str:
    texts = [word.text for word in words]
    return f"“{' '.join(texts if len(texts) <= 9 else [*texts[:4], '…', *texts[-4:]])}” {NOT_HEARD}"


def _words_passed(built: TranscriptNetwork, runs: list[Run], count: int) -> int:
    return 1 + max((max(built.nodes[run.node].word, built.skips.get(run.node, -1)) for run in runs[:count]), default=-1)


def _settled(built: TranscriptNetwork, runs: list[Run]) -> tuple[int, int]:
    """The frame at which to take up again, between words and in a pause if there is one; and the words before it."""
    limit, choices = runs[-1].last - _UNSETTLED, []
    for n, run in enumerate(runs):
        node = built.nodes[run.node]
        if run.first < limit and node.word < 0 and node.unit != SKIP:
            cut = min(limit, max(run.first + 1, run.last - 5))
            choices.append((cut + 2 * _UNSETTLED, cut, n))
        elif 0 < run.first <= limit and node.word != built.nodes[runs[n - 1].node].word:
            choices.append((run.first, run.first, n))
    _, cut, count = max(choices, default=(0, runs[-1].last, len(runs)))
    return cut, _words_passed(built, runs, count)
