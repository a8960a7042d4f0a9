"""Changing the office's areas, units, places, rules and settings."""
