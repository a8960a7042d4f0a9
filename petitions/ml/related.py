"""Ranking reports of one fact. The web process imports this: only `fingerprints_of` loads anything large."""

from classifier.related import ranking
from classifier.related.fingerprints import Fingerprint, Report, fingerprints_of, name_of
from classifier.related.terms import SharedWords

__all__ = ["Fingerprint", "Report", "SharedWords", "fingerprints_of", "name_of", "ranking"]
