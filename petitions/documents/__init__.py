"""Documents dropped in at intake: their text, and the files themselves."""
