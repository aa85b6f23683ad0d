"""Checking and fixing the pronunciations that no dictionary gave."""
