"""Training runs, promotion, honest metrics and label checks."""
