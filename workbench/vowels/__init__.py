"""Vowel measurement and classification."""
