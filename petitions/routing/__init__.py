"""Routing rules and forwarding."""
