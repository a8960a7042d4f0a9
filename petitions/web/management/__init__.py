"""The manager's home."""
