"""Automatic forwarding: its rules, its evidence and the task that does it."""
