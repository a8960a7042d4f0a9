"""Faults on real processes, in the middle of work: nothing acknowledged may be lost or doubled."""
