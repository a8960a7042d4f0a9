"""Petitions that arrive by the public form."""
