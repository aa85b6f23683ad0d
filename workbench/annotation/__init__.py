"""Tiers of labels, the edits that people make to them, the rule by which models change them, and undo."""
