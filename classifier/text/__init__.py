"""Turning text into words. Importing the package loads nothing heavy."""
