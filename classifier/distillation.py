"""What the LSTM and MFMI take from the other members: the encoder's word vectors, and their blend's answers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize

from classifier.blending import Blend
from classifier.data import Kind
from classifier.encoder.documents import project
from classifier.encoder.runtime import Encoder
from classifier.features.vectors import WordVectors, standardised
from classifier.models.base import Dataset
from classifier.text.tokens import Document
from classifier.vocabulary import spellings

ENCODER_WIDTH = 60
TEACHER_SHARE = 0.8  # of a labelled text's target. The rest is its label
# The linear member knows its training texts by heart, so at full weight it would only repeat their labels.
# It gets the first of these at which the teacher is as sure of those texts as of unseen ones.
LINEAR_FACTORS = (0.3, 0.45, 0.6, 0.8, 1.0)
MAX_UNLABELLED = 4_000


def with_encoder_vectors(
    vectors: WordVectors, documents: Sequence[Document], encoder: Encoder, projection: np.ndarray
) -> WordVectors:
    """Each word's vector, followed by the principal components of what the encoder makes of that word."""
    usual = spellings(documents)
    pieces = (encoder.look_up(usual.get(word, word))[0] for word in vectors.words)
    # Without the pieces that open and close every text, unless a word has no other.
    inputs = np.array([(rows[1:-1] if len(rows) > 2 else rows).mean(axis=0) for rows in pieces])
    pca = PCA(min(ENCODER_WIDTH, *inputs.shape), random_state=0)
    components = pca.fit_transform(normalize(project(inputs, projection)))
    return WordVectors(vectors.words, np.hstack([vectors.table, standardised(components)]))


def distil(dataset: Dataset, teacher: Blend, scores: Mapping[str, np.ndarray], unseen: np.ndarray) -> Dataset:
    """The data set with its unlabelled texts as more rows, and the teacher's answers as soft targets.

    `scores` are those of the teacher's members, for the labelled texts and then the unlabelled ones. `unseen`
    are its probabilities for the validation texts.
    """
    labelled, added = len(dataset.documents), len(dataset.unlabelled)
    for factor in LINEAR_FACTORS:
        linear = scores["linear"] * np.repeat([factor, 1], [labelled, added])[:, None]
        answers = teacher.probabilities({**scores, "linear": linear})
        if len(unseen) and answers[:labelled].max(axis=1).mean() >= unseen.max(axis=1).mean():
            break
    answers[:labelled] *= TEACHER_SHARE
    answers[np.arange(labelled), dataset.targets] += 1 - TEACHER_SHARE
    return replace(
        dataset,
        documents=[*dataset.documents, *dataset.unlabelled],
        targets=np.append(dataset.targets, answers[labelled:].argmax(axis=1)),
        weights=np.append(dataset.weights, np.full(added, min(1, np.median(dataset.weights)))),
        kinds=np.append(dataset.kinds, np.full(added, Kind.UNLABELLED)),
        soft_targets=answers,
    )
