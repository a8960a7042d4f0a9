"""Importing a file of petitions."""
