"""Experiments, scores, agreement and reports."""
