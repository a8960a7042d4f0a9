"""Petitions as files."""
