"""Aligning transcripts, and learning from corrections."""
