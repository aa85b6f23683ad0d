"""The list of recordings, and the corpus's settings."""
