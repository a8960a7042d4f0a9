"""The only package that imports `classifier`."""
