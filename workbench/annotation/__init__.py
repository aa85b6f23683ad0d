"""Tiers of labels, the edits that change them, and undo."""
