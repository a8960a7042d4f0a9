"""Ranking reports of one fact. The web process imports this: only `fingerprints_of` needs word lists or a model."""

from classifier.related import ranking
from classifier.related.fingerprints import Fingerprint, Report, fingerprints_of, name_of
from classifier.related.terms import shared_words

__all__ = ["Fingerprint", "Report", "fingerprints_of", "name_of", "ranking", "shared_words"]
