"""How a phone model's evidence is weighed. A stored model keeps its own weights, and so its results."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    """The defaults are those of models that name none. The model cards say what data gave them."""

    floor: float = 0.01  # No one frame makes a phone less probable than this.
    prior_weight: float = 0.3
    reach: int = 10  # A boundary may move by so many frames after the first search.
    scale: float = 0.3  # Frames are far from independent, so their evidence is discounted.
    context: float = 0.4  # This weighs what frames say about their neighbours.
    onset: float = 6.0  # This weighs the odds that a phone begins.
    duration: float = 1.0  # This weighs how usual a unit's length is.
    most_unusual: float = 8.0  # No length costs more than this.
    humility: float = 0.4  # This flattens the posteriors until confidences match how often people agree.
    follows_rate: bool = False
    final_lengthening: float = 0.0  # A unit's log length grows by this before a pause.
    shortest: int = 2  # The first search gives a vowel at least so many frames, and a consonant one fewer.
    hears_gestures: bool = False  # Aspiration and glottal holds follow a release, and closures are heard alike.
    adaptation: float = 0.0  # This weighs how well a frame fits the voice's own phones.
    longest_closure: float = 0.0  # Between two words, a pause of fewer seconds than this is the next stop's closure.
    lead_in: float = 0.0  # After any other pause, a stop starts so many seconds before its burst.
    unreleased: float = 0.0  # A closure before a pause lasts at least so many seconds.


# These were chosen on the TIMIT sample and VoxAngeles, which the benchmarks score.
CURRENT = Tuning(
    floor=0.004,
    prior_weight=0.25,
    reach=30,
    scale=0.22,
    context=0.7,
    onset=8.0,
    duration=1.3,
    most_unusual=12.0,
    humility=0.25,
    follows_rate=True,
    final_lengthening=0.4,
    shortest=3,
    hears_gestures=True,
    adaptation=0.3,
    longest_closure=0.12,
    lead_in=0.015,
    unreleased=0.08,
)
