"""Importing a transcript into the open recording, with a preview of how it was read."""
