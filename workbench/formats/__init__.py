"""Audio, label, table and model files."""
