"""The corpus's models, and which does each job."""
