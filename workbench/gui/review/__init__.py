"""Reviewing doubtful labels."""
