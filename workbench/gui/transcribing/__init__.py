"""Transcribing from the window, and the transcript panel."""
