"""Reports of the same fact."""
