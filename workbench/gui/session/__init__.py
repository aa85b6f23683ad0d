"""What the window is working on, as plain Python. Nothing here imports Qt."""
