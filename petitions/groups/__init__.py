"""Reports of the same fact, decided once."""
