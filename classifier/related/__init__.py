"""Ranking the reports that may tell the same fact, by meaning, rare shared names, place and time.

`fingerprints` reads each text once, which may take the encoder. `ranking` then needs only numpy.
"""
