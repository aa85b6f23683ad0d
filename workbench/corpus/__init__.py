"""Folders of recordings: their settings, speakers, labels and unsaved work."""
