"""One conformance suite for every method, then what is particular to some."""

import numpy as np
import pytest
import spacy
import torch
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

from classifier.datasets import build_dataset, resample
from classifier.errors import ClassifierError
from classifier.features.paper import transform
from classifier.model import Classifier
from classifier.models import METHODS
from classifier.models.mfmi import MFMI, NOT_APPLICABLE, Capsules, MultiGrained, squash
from classifier.progress import silent
from classifier.recipe import Recipe
from classifier.text import lemmas
from classifier.text.tokens import tokenize
from classifier.training import choose_methods, train
from tests.classifier import samples

QUICK = {"forest": {"trees": 20}, "boosting": {"rounds": 15}}


def dataset_of(examples):
    return build_dataset(examples, {}, "pt", 0, silent)


@pytest.mark.parametrize("name", METHODS)
def test_a_method_learns_explains_itself_and_survives_saving(name, encoder, tmp_path):
    descriptions = {label: " ".join(words) for label, words in samples.SUBJECTS.items() if name == "likeness"}
    recipe = Recipe(options=QUICK.get(name, {}))
    model = train(samples.examples(), model=name, descriptions=descriptions, encoder=encoder, recipe=recipe)
    texts = ["ontem hospital bairro cirurgia", "", "escola " * 40]
    model.save(tmp_path)
    loaded = Classifier.load(tmp_path)

    assert samples.accuracy(loaded) >= 0.8
    assert np.array_equal(loaded.probabilities(texts), model.probabilities(texts))
    assert np.allclose(loaded.probabilities(texts[:1]), loaded.probabilities(texts)[:1], atol=1e-4)
    health = next(s for s in loaded.predict(texts[:1], explain=True)[0].suggestions if s.label == "health")
    assert texts[0][health.keywords[0].start : health.keywords[0].end] in ("hospital", "cirurgia")


@pytest.mark.parametrize("labels", [("health", "school"), tuple(samples.SUBJECTS)])
@pytest.mark.parametrize("name", ["forest", "boosting", "rbf"])
def test_stored_arrays_decide_as_scikit_learn_does(name, labels):
    dataset = dataset_of(samples.examples(labels=labels))
    method = METHODS[name](QUICK.get(name, {}))
    method.fit(dataset, silent)
    reference = {
        "forest": RandomForestClassifier(20, random_state=0),
        "boosting": GradientBoostingClassifier(
            n_estimators=15,
            learning_rate=0.05,
            max_depth=4,
            max_features="sqrt",
            min_samples_leaf=5,
            random_state=0,
        ),
        "rbf": OneVsRestClassifier(SVC(C=3, gamma=1)),
    }[name].fit(transform(method.state, dataset.documents), dataset.targets)
    mixed = [
        tokenize(text, "pt") for text in ("escola merenda hospital", "médico creche consulta falta", "creche")
    ]

    assert list(method.scores(mixed).argmax(axis=1)) == list(reference.predict(transform(method.state, mixed)))


def test_capsules_route_as_if_every_vote_were_written_out():
    torch.manual_seed(0)
    layer, inputs = Capsules(width=6, labels=4, size=3, routings=3), torch.randn(2, 5, 6)
    votes, agreement = torch.einsum("tiw,lws->tils", inputs, layer.matrices), torch.zeros(2, 5, 4)
    for _ in range(3):
        outputs = squash((agreement.softmax(dim=2)[..., None] * votes).sum(dim=1))
        agreement = agreement + (votes * outputs[:, None]).sum(dim=3)

    assert torch.allclose(layer(inputs), outputs, atol=1e-5)


def test_mfmi_loss_adds_the_prior_and_skips_attributes_that_do_not_apply():
    options = {**MFMI.DEFAULTS, "gamma": 0.5}
    network = MultiGrained(4, np.array([[1, 0], [NOT_APPLICABLE, NOT_APPLICABLE]]), options).eval()
    vectors, mask = torch.randn(2, 5, 4), torch.ones(2, 5, dtype=torch.bool)
    targets, log_prior = torch.eye(2), torch.tensor([0.9, 0.1]).log()
    main = -(network(vectors, mask) + log_prior).log_softmax(dim=1).diagonal()
    network.attribute_output.weight.data.zero_()
    network.attribute_output.bias.data = torch.tensor([0.8, 0.3]).logit()

    expected = main + torch.tensor([-0.5 * np.log(0.8 * 0.7), 0]).float()
    assert torch.allclose(network.losses(vectors, mask, targets, log_prior), expected)


def test_the_paper_preset_has_the_published_sizes():
    mfmi = choose_methods("mfmi", Recipe("paper"), has_encoder=False)["mfmi"].options
    lstm = train(samples.examples(), model="lstm", recipe=Recipe("paper", options={"epochs": 1})).methods["lstm"]

    assert (mfmi["kernels"], mfmi["fine_kernels"], mfmi["capsule_size"]) == ([2, 4, 8, 16], [8, 12], 32)
    assert lstm.state["embedding.weight"].shape[1] == 600


def test_generic_vectors_come_from_a_word2vec_file(tmp_path):
    rows = [
        f"{word.title()} " + " ".join(str(int(other == label)) for other in samples.SUBJECTS)
        for label, words in samples.SUBJECTS.items()
        for word in words
    ]
    (file := tmp_path / "vectors.txt").write_text("\n".join(["15 3", *rows]), encoding="utf-8")
    recipe = Recipe(vectors=str(file), options={"features": "vectors"})

    assert samples.accuracy(train(samples.examples(3), model="logistic", recipe=recipe)) == 1
    file.write_text("not vectors")
    with pytest.raises(ClassifierError, match="word2vec"):
        train(samples.examples(3), model="logistic", recipe=recipe)


def test_complete_preprocessing_names_the_pipeline_that_it_lacks(monkeypatch):
    monkeypatch.setitem(lemmas.PIPELINES, "pt", "pt_absent")
    with pytest.raises(ClassifierError, match="spacy download pt_absent"):
        train(samples.examples(), model="svm", recipe=Recipe(options={"features": "tfidf-small"}))


def test_complete_preprocessing_keeps_the_lemmas_of_content_words(monkeypatch):
    pipeline = spacy.blank("pt")
    ruler = pipeline.add_pipe("attribute_ruler")
    for word, lemma, part in [
        ("Os", "o", "DET"),
        ("remédios", "remédio", "NOUN"),
        ("Curitiba", "Curitiba", "PROPN"),
    ]:
        ruler.add([[{"ORTH": word}]], {"LEMMA": lemma, "POS": part})
    monkeypatch.setattr(lemmas, "_pipeline", lambda _: pipeline)

    assert lemmas.lemmas([tokenize("Os remédios, Curitiba", "pt")], "pt") == [["remedio", "proper_name"]]


@pytest.mark.parametrize(("sampling", "size"), [("under", 4), ("over", 21)])
def test_random_sampling_evens_the_labels_out(sampling, size):
    dataset = dataset_of(samples.examples(20, labels=["health"]) + samples.examples(3, labels=["school"]))

    assert list(np.bincount(resample(dataset, sampling).targets)) == [size, size]


def test_a_search_keeps_the_better_settings(monkeypatch):
    monkeypatch.setattr(METHODS["logistic"], "SEARCH", {"c": [1e-9, 50.0]})
    uneven = samples.examples(30, labels=["health"]) + samples.examples(15, labels=["school"])

    assert train(uneven, model="logistic", recipe=Recipe(search=5)).methods["logistic"].options["c"] == 50
