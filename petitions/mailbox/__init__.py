"""Petitions that arrive by e-mail."""
