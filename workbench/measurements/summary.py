"""Each speaker's vowels summed up: their means, how far each pair overlaps, and the area of their space."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from workbench.acoustics.sound import Array
from workbench.formats.tables import Row
from workbench.measurements.measure_set import Measured, Undefined, Values, or_undefined
from workbench.measurements.survey import cells_of
from workbench.phonetics import ipa
from workbench.vowels.tracker import point

COLUMNS = ("speaker", "label", "n", "duration")
METHOD = (
    "Summaries are of F1 and F2 at the midpoint, without tokens that were excluded, outlying, copied or marked as "
    "unstressed. Pillai's trace is from a one-way MANOVA of the two, for vowels with five tokens or more. The area of "
    "a speaker's vowel space is that of the convex hull of their monophthongs' means, in Hz²."
)
_FEWEST = 5


def pillai(one: Array, other: Array) -> float:
    """Pillai's trace between two (tokens, measures) samples: 0 if they are merged, and 1 if wholly apart."""
    both = np.vstack([one, other])
    total, apart = np.cov(both, rowvar=False) * (len(both) - 1), one.mean(axis=0) - other.mean(axis=0)
    return float(len(one) * len(other) / len(both) * apart @ np.linalg.pinv(total) @ apart)


def _area(means: Sequence[Array]) -> float:
    try:
        return float(ConvexHull(means).volume) if len(means) > 2 else np.nan
    except QhullError:  # They lie on one line.
        return np.nan


def _counts(vowel: Measured) -> bool:
    is_wanted = "_scales" in vowel.values and "outlier" not in vowel.doubts and vowel.token.segment.stress != "0"
    is_left_out = vowel.excluded or vowel.token.utterance.copy_of
    return is_wanted and not is_left_out and bool(np.isfinite(vowel.values["_scales"][0]).all())


def summary_rows(measured: Sequence[Measured]) -> list[Row]:
    """A row for each vowel of each speaker."""
    speakers: dict[str, dict[str, list[Measured]]] = defaultdict(lambda: defaultdict(list))
    for vowel in filter(_counts, measured):
        speakers[vowel.token.utterance.speaker][vowel.token.category].append(vowel)
    rows: list[Row] = []
    for speaker, vowels in speakers.items():
        points = {
            name: np.array([v.values["_scales"][:2, point(50), :2] for v in own], float) for name, own in vowels.items()
        }
        is_plain = {name: len(set(ipa.parts(own[0].token.segment.ipa))) <= 1 for name, own in vowels.items()}
        area = _area([own[:, 0].mean(axis=0) for name, own in points.items() if is_plain[name]])
        for name in sorted(vowels):
            hertz, scores, own = points[name][:, 0], points[name][:, 1], vowels[name]
            values: Values = {"speaker": speaker, "label": name, "n": len(own)}
            values["duration"] = round(float(np.mean([np.ptp(vowel.token.span) for vowel in own])), 4)
            deviations = hertz.std(axis=0, ddof=1) if len(own) > 1 else [np.nan] * 2
            values |= or_undefined(
                dict(zip(("F1", "F2", "F1_sd", "F2_sd"), [*hertz.mean(axis=0), *deviations], strict=True)),
                "one token",
                1,
            )
            values |= or_undefined(
                {"F1_lobanov": scores[:, 0].mean(), "F2_lobanov": scores[:, 1].mean()}, "not normalised", 4
            )
            values |= or_undefined({"space_area": area}, "fewer than three monophthongs", 0)
            values["doubtful"] = "speaker" if own[0].token.utterance.speaker_doubt else ""
            for other in sorted(vowels.keys() - {name}):
                is_enough = min(len(own), len(vowels[other])) >= _FEWEST
                score = round(pillai(hertz, points[other][:, 0]), 4) if is_enough else Undefined("under five tokens")
                values[f"pillai_{other}"] = score
            rows.append(cells_of(values))
    return rows
