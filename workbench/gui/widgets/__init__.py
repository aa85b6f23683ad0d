"""Widgets, dialogs, plots and colours that belong to no one feature."""
