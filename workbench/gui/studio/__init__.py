"""Recording in the window."""
