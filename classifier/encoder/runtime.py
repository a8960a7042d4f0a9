"""Running a converted encoder."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from weakref import WeakValueDictionary

import numpy as np
import onnxruntime
from safetensors.numpy import load_file
from tokenizers import Tokenizer, normalizers

from classifier.encoder.cache import cached_embeddings
from classifier.encoder.files import FILES, GRAPH, PIECES, TOKENIZER
from classifier.files import sha256
from classifier.progress import Step, silent

# A longer text is read by its beginning and its ending.
FIRST_PIECES, LAST_PIECES = 96, 32
MAX_THREADS = 8


class _Loaded:
    """The heavy parts. Every saved model has a copy of the same files, and a process needs them only once."""

    def __init__(self, folder: Path) -> None:
        self.tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        # Many people write in capitals, which a cased encoder would cut into meaningless pieces.
        steps = [self.tokenizer.normalizer, normalizers.Lowercase()]
        self.tokenizer.normalizer = normalizers.Sequence([step for step in steps if step is not None])
        pieces = load_file(folder / PIECES)
        self.table, self.scales = pieces["table"], pieces["scales"]
        self.pools_first_piece = bool(pieces.get("pools_first_piece"))  # or else the mean of all
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # That fused operator is slower than its parts, by a sixth of a text's time.
        self.session = onnxruntime.InferenceSession(
            folder / GRAPH, options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
        )


_in_memory: WeakValueDictionary[tuple[str, ...], _Loaded] = WeakValueDictionary()


class Encoder:
    def __init__(self, folder: Path) -> None:
        key = tuple(sha256(folder / name) for name in FILES)
        self.loaded = _in_memory[key] = _in_memory.get(key) or _Loaded(folder)
        self.folder = folder
        self.width: int = self.loaded.table.shape[1]

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """A unit vector for each text: (texts, width)."""
        with ThreadPoolExecutor(min(os.process_cpu_count() or 1, MAX_THREADS)) as pool:
            vectors = list(pool.map(lambda text: self.pieces(self.look_up(text)[0]).sum(axis=0), texts))
        return np.array(vectors, np.float32).reshape(-1, self.width)

    def encode_cached(self, texts: Sequence[str], step: Step = silent) -> np.ndarray:
        """Like `encode`, but kept on disk until the next call. Give it masked texts."""
        vectors = cached_embeddings(self.folder / "vectors-training.safetensors", texts, self.encode, step)
        return np.array(vectors, np.float32).reshape(-1, self.width)

    def pieces(self, embeddings: np.ndarray) -> np.ndarray:
        """From a text's input embeddings, the vectors that add up to its own: the first piece's, or all."""
        inputs = {"pieces": embeddings[None], "positions": np.arange(len(embeddings))[None]}
        pooled = slice(1 if self.loaded.pools_first_piece else None)
        vectors = self.loaded.session.run(None, inputs)[0][0][pooled]
        return vectors / np.linalg.norm(vectors.sum(axis=0))

    def look_up(self, text: str) -> tuple[np.ndarray, np.ndarray]:
        """The input embeddings of the pieces that are read, and the offset at which each ends."""
        encoding = self.loaded.tokenizer.encode(text)
        read = np.arange(len(encoding))
        if len(read) > FIRST_PIECES + LAST_PIECES:
            read = np.concatenate([read[:FIRST_PIECES], read[-LAST_PIECES:]])
        ids = np.array(encoding.ids)[read]
        return self.loaded.table[ids] * self.loaded.scales[ids, None], np.array(encoding.offsets)[read, 1]
