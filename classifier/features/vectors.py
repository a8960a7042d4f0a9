"""Word vectors: Word2Vec trained on the domain's own text, or generic ones read from a file."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import BinaryIO

import numpy as np
import smart_open

from classifier.errors import ClassifierError
from classifier.features.word2vec import word2vec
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
    counts = Counter(word for sentence in sentences for word in sentence)
    min_count = min(min_count, max(counts.values()))
    words = [word for word, count in counts.most_common(MAX_WORDS) if count >= min_count]
    numbers = {word: number for number, word in enumerate(words)}
    table = word2vec(
        [[numbers[word] for word in sentence if word in numbers] for sentence in sentences],
        step,
        skipgram=architecture == "skipgram",
        width=width,
        epochs=int(np.clip(WORDS_TO_SEE // counts.total(), 3, 15)),
        seed=seed,
    )
    return WordVectors(words, standardised(table.numpy()))


def read_vectors(path: Path) -> WordVectors:
    """Read the first words of a file in word2vec format: binary if it is named .bin, else text."""
    vectors: dict[str, np.ndarray] = {}
    try:
        with smart_open.open(path, "rb") as file:  # which also unpacks .gz, .bz2 and .xz
            count, width = map(int, file.readline().split())
            read = _binary_entry if ".bin" in path.suffixes else _text_entry
            for _ in range(min(count, MAX_WORDS)):
                word, vector = read(file, width)
                if len(vector) != width or not np.isfinite(vector).all():
                    raise ValueError(f"it ends early, or {word!r} does not have {width} numbers")
                vectors.setdefault(normalise(word), vector)
    except (OSError, ValueError, EOFError) as error:
        raise ClassifierError(f"Cannot read {path} as word2vec vectors: {error}") from error
    vectors.pop("", None)
    if not vectors:
        raise ClassifierError(f"{path} holds no words.")
    return WordVectors(list(vectors), standardised(np.stack(list(vectors.values()))))


def _text_entry(file: BinaryIO, width: int) -> tuple[str, np.ndarray]:
    word, *numbers = file.readline().decode().rstrip().split(" ")
    return word, np.array(numbers, np.float32)


def _binary_entry(file: BinaryIO, width: int) -> tuple[str, np.ndarray]:
    word = b"".join(takewhile(lambda byte: byte != b" ", iter(lambda: file.read(1), b"")))
    return word.decode().strip(), np.frombuffer(file.read(4 * width), "<f4")


def standardised(table: np.ndarray) -> np.ndarray:
    """Centred and of one scale, so that a learning rate suits any source."""
    centred = table - table.mean(axis=0)
    return (centred / max(centred.std(), 1e-6)).astype(np.float32)
