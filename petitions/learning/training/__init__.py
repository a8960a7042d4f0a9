"""From labels to a stored version: the examples and their weights, the test set, the report."""
