"""The papers' tables, for any data set."""
