"""Registering a petition at the counter."""
