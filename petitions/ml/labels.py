"""Statistics of texts and labels. For workers only: it loads scikit-learn and spaCy."""

from classifier.evaluation import measure
from classifier.features.ngrams import NGrams
from classifier.text.tokens import tokenize

__all__ = ["NGrams", "measure", "tokenize"]
