"""Training and evaluating models, and showing their scores."""
