"""Splitting a petition by matter."""
