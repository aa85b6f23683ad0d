"""Labelling vowels by ear."""
