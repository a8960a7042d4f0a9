"""Receiving and returning forwarded petitions, and the daily digest."""
