"""Sentence vectors kept between training runs, by the hash of their text. The text itself is not stored."""

import hashlib
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

BATCH = 64


def remembered(
    path: Path,
    texts: Sequence[str],
    compute: Callable[[Sequence[str]], np.ndarray],
    progress: Callable[[float], None],
) -> list[np.ndarray]:
    """A vector for each text. Those of other texts are forgotten, so that a redacted text leaves no trace."""
    keys = [hashlib.sha256(text.encode()).digest() for text in texts]
    wanted = dict(zip(keys, texts, strict=True))
    known = _read(path)
    with closing(sqlite3.connect(path, timeout=60)) as database:
        database.execute("PRAGMA secure_delete = ON")
        database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
        with database:
            database.executemany("DELETE FROM vectors WHERE key = ?", zip(known.keys() - wanted.keys()))
        missing = [key for key in wanted if key not in known]
        for start in range(0, len(missing), BATCH):
            progress(start / len(missing))
            batch = missing[start : start + BATCH]
            new = dict(zip(batch, map(np.ndarray.tobytes, compute([wanted[k] for k in batch])), strict=True))
            with database:
                database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", new.items())
            known |= new
    return [np.frombuffer(known[key], np.float32) for key in keys]


def _read(path: Path) -> dict[bytes, bytes]:
    """A file that is new or damaged holds nothing."""
    try:
        with closing(sqlite3.connect(path, timeout=60)) as database:
            return dict(database.execute("SELECT * FROM vectors"))
    except sqlite3.OperationalError:  # new or busy, and another process may be writing to it
        return {}
    except sqlite3.DatabaseError:
        path.unlink(missing_ok=True)
        return {}
