"""Handing a petition on."""
