"""The queue, claims and decisions."""
