"""The manual, and the list of commands."""
