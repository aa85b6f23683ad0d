"""Named sets of measures over a sound and a span, and the tables that are built from them."""
