import gzip

import numpy as np
import pytest

from classifier.errors import ClassifierError
from classifier.features.vectors import read_vectors, train_vectors
from classifier.progress import silent
from tests.classifier import samples

VECTORS = {"Remédio": [1.0, 2.0, 0.5], "escola": [-1.0, 0.0, 0.25], "remédio": [9.0, 9.0, 9.0]}
TEXT = b"3 3\n" + "".join(f"{word} {' '.join(map(str, row))} \n" for word, row in VECTORS.items()).encode()
BINARY = b"3 3\n" + b"".join(
    word.encode() + b" " + np.float32(row).tobytes() + b"\n" for word, row in VECTORS.items()
)


def trained(architecture, seed=0):
    sentences = [example.text.split() for example in samples.examples(100)]
    return train_vectors(sentences, silent, architecture=architecture, width=20, min_count=2, seed=seed)


@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
def test_a_words_nearest_neighbour_is_of_its_subject(architecture):
    vectors = trained(architecture)
    directions = vectors.table / np.linalg.norm(vectors.table, axis=1, keepdims=True)

    for subject in samples.SUBJECTS.values():
        for word in subject:
            nearest = np.argsort(-directions @ directions[vectors.words.index(word)])[1]
            assert vectors.words[nearest] in subject


def test_the_seed_decides_the_vectors():
    assert np.array_equal(trained("skipgram").table, trained("skipgram").table)
    assert not np.array_equal(trained("skipgram").table, trained("skipgram", seed=1).table)


@pytest.mark.parametrize(
    ("name", "content"),
    [("v.txt", TEXT), ("v.bin", BINARY), ("v.vec.gz", gzip.compress(TEXT)), ("v.bin.gz", gzip.compress(BINARY))],
    ids=["text", "binary", "packed text", "packed binary"],
)
def test_a_word2vec_file_gives_the_first_vector_of_each_word(name, content, tmp_path):
    (tmp_path / name).write_bytes(content)

    vectors = read_vectors(tmp_path / name)

    assert len(vectors.words) == 2
    difference = vectors.table[0] - vectors.table[1]
    assert difference / difference[0] == pytest.approx([1, 1, 0.125])


@pytest.mark.parametrize(
    ("name", "content"),
    [("v.txt", TEXT[:-12]), ("v.bin", BINARY[:-12]), ("v.txt", b""), ("v.txt", b"1 2\na nan 1\n")],
    ids=["cut text", "cut binary", "empty", "not a number"],
)
def test_a_damaged_file_is_refused(name, content, tmp_path):
    (tmp_path / name).write_bytes(content)

    with pytest.raises(ClassifierError, match="word2vec"):
        read_vectors(tmp_path / name)
