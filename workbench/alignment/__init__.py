"""Phone models, and finding where phones and words lie."""
