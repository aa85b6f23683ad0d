"""Finding and replacing labels across the corpus."""
