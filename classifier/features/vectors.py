"""Word vectors: Word2Vec trained on the domain's own text, or generic ones read from a file."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from classifier.errors import ClassifierError
from classifier.progress import Step
from classifier.text.tokens import normalise

# Small corpora get more passes, up to about this many words in all.
WORDS_TO_SEE = 4_000_000
MAX_WORDS = 100_000


@dataclass(frozen=True)
class WordVectors:
    words: list[str]
    table: np.ndarray  # (words, width)


def train_vectors(
    sentences: Sequence[list[str]], step: Step, *, architecture: str, width: int, min_count: int, seed: int
) -> WordVectors:
    # Here, so that a worker that only predicts never loads gensim.
    from gensim.models import Word2Vec
    from gensim.models.callbacks import CallbackAny2Vec

    counts = Counter(word for sentence in sentences for word in sentence)
    epochs = int(np.clip(WORDS_TO_SEE // counts.total(), 3, 15))

    class Reporter(CallbackAny2Vec):
        done = 0

        def on_epoch_end(self, model: Any) -> None:
            self.done += 1
            step(self.done / epochs)

    model = Word2Vec(
        sentences,
        vector_size=width,
        sg=architecture == "skipgram",
        window=10,
        min_count=min(min_count, max(counts.values())),
        max_final_vocab=MAX_WORDS,
        sample=3e-4,
        alpha=0.05,
        epochs=epochs,
        seed=seed,
        workers=1,  # more would make a run unrepeatable
        callbacks=[Reporter()],
    )
    return _standardised(model.wv.index_to_key, model.wv.vectors)


def read_vectors(path: Path) -> WordVectors:
    """Read the first words of a file in word2vec format: binary if it is named .bin, else text."""
    from gensim.models import KeyedVectors

    try:
        vectors = KeyedVectors.load_word2vec_format(path, binary=".bin" in path.suffixes, limit=MAX_WORDS)
    except (OSError, ValueError, EOFError) as error:
        raise ClassifierError(f"Cannot read {path} as word2vec vectors: {error}") from error
    rows: dict[str, int] = {}
    for row, word in enumerate(vectors.index_to_key):
        rows.setdefault(normalise(word or ""), row)
    rows.pop("", None)
    if not rows:
        raise ClassifierError(f"{path} holds no words.")
    return _standardised(list(rows), vectors.vectors[list(rows.values())])


def _standardised(words: list[str], table: np.ndarray) -> WordVectors:
    """Centred and of one scale, so that a learning rate suits any source."""
    centred = table - table.mean(axis=0)
    return WordVectors(words, (centred / max(centred.std(), 1e-6)).astype(np.float32))
