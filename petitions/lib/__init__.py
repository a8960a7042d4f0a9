"""Helpers that know nothing of petitions."""
