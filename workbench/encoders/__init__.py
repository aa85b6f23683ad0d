"""The front ends that turn sound into frames, their caches, and the heads that are trained on them."""
