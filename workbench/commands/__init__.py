"""One function for each command; the window, the command line and Python all call these."""
