"""Turning words into numbers."""
