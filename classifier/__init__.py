"""Text classification with calibrated, explained suggestions. It knows texts and labels, never Django."""
