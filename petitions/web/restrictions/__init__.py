"""Recusal, and complaints about staff."""
