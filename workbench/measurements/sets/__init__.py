"""The built-in sets of measures, one to a module."""
