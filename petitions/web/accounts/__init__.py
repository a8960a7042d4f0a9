"""Signing in, profiles, and the administration of accounts and tokens."""
