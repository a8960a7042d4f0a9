"""The public form, and its settings."""
