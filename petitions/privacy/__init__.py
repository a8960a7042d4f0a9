"""Secrecy, withheld identities and data subjects' requests."""
