"""Use cases that span subjects."""
