"""Learning any tier of a user's own from a few examples."""
