"""Training runs, promotion and label checks."""
