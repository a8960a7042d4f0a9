"""Statistics of texts and labels. Only `duplicates` and `noise` are slow to import."""
