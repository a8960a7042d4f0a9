"""Signing in, and the administration of staff accounts."""
