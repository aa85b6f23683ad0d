"""The waveform, spectrogram and label lanes, and what edits them."""
