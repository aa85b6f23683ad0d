"""Tiered segmentation."""
