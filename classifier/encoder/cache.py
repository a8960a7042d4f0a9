"""Embeddings kept between training runs, by the hash of their text. The text itself is not stored."""

import hashlib
from collections.abc import Callable, Sequence
from itertools import batched
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from classifier.progress import Step

BATCH = 64


def cached_embeddings(
    path: Path, texts: Sequence[str], compute: Callable[[Sequence[str]], np.ndarray], step: Step
) -> list[np.ndarray]:
    """An embedding for each text. Those of other texts are dropped, so that a redacted text leaves no trace."""
    keys = {text: hashlib.sha256(text.encode()).digest() for text in texts}
    try:
        stored = load_file(path)
        known = dict(zip(map(bytes, stored["keys"]), stored["vectors"], strict=True))
    except FileNotFoundError, SafetensorError:
        known = {}
    known = {key: known[key] for key in keys.values() if key in known}
    missing = [text for text, key in keys.items() if key not in known]
    try:
        for number, batch in enumerate(batched(missing, BATCH, strict=False)):
            step(number * BATCH / len(missing))
            known |= zip(map(keys.__getitem__, batch), compute(batch), strict=True)
    finally:  # a cancelled run keeps what it has computed
        arrays = {"keys": np.array([list(key) for key in known], np.uint8), "vectors": np.array([*known.values()])}
        save_file(arrays, path)
    return [known[keys[text]] for text in texts]
