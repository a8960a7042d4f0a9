"""Training runs, promotion, evaluation and label checks."""
