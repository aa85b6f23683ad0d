"""Comparing labellers and listeners."""
