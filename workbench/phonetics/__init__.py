"""Phone sets, notations and tier schemes."""
