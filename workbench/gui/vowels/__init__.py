"""Measuring vowels, charting them and correcting their formants."""
