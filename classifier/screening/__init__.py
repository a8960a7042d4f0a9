"""Screening for urgency and secrecy: editable phrases at intake, then a model in the worker."""
