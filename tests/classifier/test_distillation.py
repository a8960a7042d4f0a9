"""What the networks take from the other members."""

from dataclasses import replace

import numpy as np

from classifier import training
from classifier.datasets import build_dataset
from classifier.models.recurrent import LSTM
from classifier.progress import silent
from classifier.recipe import Recipe
from classifier.training import train
from tests.classifier import samples

BRIEF = {"epochs": 1}


def first_sets(monkeypatch, **options):
    """The training and validation sets of an LSTM trained alone."""
    seen, fit = [], LSTM.fit
    monkeypatch.setattr(LSTM, "fit", lambda self, *arguments: seen.append(arguments) or fit(self, *arguments))
    model = train(samples.examples(), model="lstm", unlabelled=["merenda creche ontem", "😀"], **options)
    assert model.members == ["lstm"] and model.encoder is None
    return seen[0][0], seen[0][2]


def test_a_network_learns_the_blends_answers_from_the_encoders_vectors(monkeypatch, encoder):
    taught, validation = first_sets(monkeypatch, encoder=encoder, recipe=Recipe(options=BRIEF))

    assert taught.documents[-1].text == "merenda creche ontem"
    assert taught.labels[taught.soft_targets[-1].argmax()] == "school"
    assert np.allclose(taught.soft_targets.sum(axis=1), 1) and taught.soft_targets.max() < 1
    assert not {d.text for d in taught.documents} & {d.text for d in validation.documents}
    assert taught.vectors.table.shape[1] > training.vector_settings("lstm", Recipe())[0]


def test_the_papers_network_has_no_teacher(monkeypatch, encoder):
    taught, _ = first_sets(monkeypatch, encoder=encoder, recipe=Recipe("paper", options=BRIEF))

    assert taught.soft_targets is None and taught.vectors.table.shape[1] == 600


def test_a_network_follows_its_soft_targets():
    dataset = build_dataset(samples.examples(), {}, "pt", 0, silent)
    vectors = training.word_vectors(dataset.documents, "skipgram", 100, 1, 0, silent)
    wanted = (dataset.targets + 1) % 3
    network = LSTM({})
    network.fit(replace(dataset, vectors=vectors, soft_targets=np.eye(3)[wanted]), silent)

    assert np.mean(network.scores(dataset.documents).argmax(axis=1) == wanted) > 0.8
