"""Applying recognisers and classifiers, and explaining their decisions."""
