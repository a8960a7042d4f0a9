"""Whether a data set's texts say first what they are about, as titled ones do, or open with formalities."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

# Where they do, the first word counts this much more, fading over so many words.
BONUS, WORDS = 2.0, 10.0
SMOOTHING = 10
STANDARD_ERRORS = 3
MAX_TEXTS = 10_000


def emphasis(positions: np.ndarray, bonus: float) -> np.ndarray:
    return 1 + bonus * np.exp(-positions / WORDS)


def opening_bonus(texts: Sequence[list[str]], targets: np.ndarray) -> float:
    """BONUS if emphasising the opening words clearly makes a text's words point more to its label, else 0."""
    rows = [row for row in range(0, len(texts), len(texts) // MAX_TEXTS + 1) if texts[row]]
    index: dict[str, int] = {}
    words = np.array([index.setdefault(word, len(index)) for row in rows for word in texts[row]])
    lengths, targets = [len(texts[row]) for row in rows], targets[rows]
    owners, labels = np.repeat(np.arange(len(rows)), lengths), np.repeat(targets, lengths)
    having, had = np.divmod(np.unique(owners * len(index) + words), len(index))
    counts = sparse.csr_array((np.ones(len(had)), (had, targets[having])))
    # How much likelier a text's label is among the other texts that have the word.
    prior = (np.bincount(targets) / len(targets))[labels]
    among_others = (counts[words, labels] - 1 + SMOOTHING * prior) / (counts.sum(axis=1)[words] - 1 + SMOOTHING)
    evidence = np.log(among_others / prior)
    weights = emphasis(np.concatenate([np.arange(length) for length in lengths]), BONUS)
    emphasised = np.bincount(owners, evidence * weights) / np.bincount(owners, weights)
    gains = emphasised - np.bincount(owners, evidence) / lengths
    return BONUS if gains.mean() > STANDARD_ERRORS * gains.std() / np.sqrt(len(gains)) + 1e-9 else 0.0
