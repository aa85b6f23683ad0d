"""From a bare recording to its speakers, words and phones."""
