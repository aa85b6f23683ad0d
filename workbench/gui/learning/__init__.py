"""Learning from corrections as they are made."""
