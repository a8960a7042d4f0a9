"""What the citizen is told, and how they reply."""
