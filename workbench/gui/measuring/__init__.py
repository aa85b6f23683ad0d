"""The Measure view, and correcting formants and f0."""
