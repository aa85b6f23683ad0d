"""What the shipped phone model hears in a short sound that has no transcript."""

import numpy as np

from workbench.acoustics.front_ends import RATE, frame_count
from workbench.acoustics.sound import Array, Sound
from workbench.alignment.shipped import shipped_phone_model
from workbench.encoders.registry import ENCODERS
from workbench.phonetics import ipa


def speech_and_vowels(samples: Array) -> Array:
    """For 16 kHz samples, (10 ms frames, 2) probabilities: of any speech, and of a vowel."""
    model, sound = shipped_phone_model(), Sound(samples, RATE)
    phones = model.posteriors_of(ENCODERS[model.front_end].encode(sound)).phones[: frame_count(sound.duration)]
    return phones @ np.array([(bool(phone), ipa.is_vowel(phone)) for phone in model.phones], np.float32)
