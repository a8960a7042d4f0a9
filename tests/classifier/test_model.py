import json
import shutil

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier import model as module
from classifier.assessment import deletion_test
from classifier.data import MAX_CHARACTERS, Example
from classifier.encoder.documents import with_word_embeddings
from classifier.encoder.runtime import Encoder
from classifier.errors import ClassifierError
from classifier.model import Classifier
from classifier.text.tokens import tokenize
from classifier.training import train
from tests.classifier import samples


@pytest.fixture(scope="module")
def saved(blend, tmp_path_factory):
    blend.save(folder := tmp_path_factory.mktemp("model"))
    return folder


def words_of(text, suggestion):
    return [text[keyword.start : keyword.end] for keyword in suggestion.keywords]


def test_each_suggestion_has_its_own_keywords_at_offsets_into_the_text_as_typed(blend):
    text = "😀 Falta\r\nREMÉDIO,e a merenda… aqui"
    found = {
        s.label: words_of(text, s)[0] for s in blend.predict([text], explain=True)[0].suggestions if s.keywords
    }

    assert (found["health"], found["school"]) == ("REMÉDIO", "merenda")


@settings(max_examples=30)
@given(
    st.lists(st.text(max_size=8) | st.sampled_from(["escola", "\ud800", "e\u0301", "http://a.br/b"])).map(" ".join)
)
def test_any_text_gets_ranked_suggestions_and_keywords_within_it(blend, text):
    suggestions = blend.predict([text], explain=True)[0].suggestions
    probabilities = [suggestion.probability for suggestion in suggestions]

    assert probabilities == sorted(probabilities, reverse=True) and sum(probabilities) == pytest.approx(1)
    assert all(word and word == word.strip() for s in suggestions for word in words_of(text, s))


def test_what_is_explained_is_what_is_served(blend):
    document = with_word_embeddings(tokenize("hospital sem merenda desde ontem", "pt"), blend.encoder)
    for method in blend.methods.values():
        assert np.allclose(method.score_function(document)(torch.ones(1, 5)), method.scores([document]), atol=1e-4)


@pytest.mark.parametrize("member", [None, "linear", "encoder", "lstm", "mfmi"])
def test_deleting_the_keywords_hurts_more_than_deleting_other_words(blend, member):
    drops = deletion_test(blend, [example.text for example in samples.examples(4, seed=2)], member)

    assert drops["drop"] > 0.3 and drops["drop"] > 2 * drops["random_drop"]


@pytest.mark.parametrize(
    ("name", "pooling"), [("linear", "encoder"), ("encoder", "encoder"), ("encoder", "first_piece_encoder")]
)
def test_a_members_contributions_are_those_of_real_deletion(name, pooling, request, tmp_path):
    """These members are explained by a formula, so it is checked against running them without each word."""
    train(samples.examples(), model=name, encoder=request.getfixturevalue(pooling)).save(tmp_path)
    model = Classifier.load(tmp_path)
    method, claimed, real = model.methods[name], [], []
    for example in samples.examples(4, seed=2):
        whole = tokenize(example.text, "pt")
        documents = [whole, *(whole.without({position}) for position in range(len(whole.words)))]
        if model.encoder:
            documents = [with_word_embeddings(each, model.encoder, model.projection) for each in documents]
        scores = method.scores(documents)
        claimed += method.contributions(documents[0]).ravel().tolist()
        real += (scores[0] - scores[1:]).ravel().tolist()

    assert np.corrcoef(claimed, real)[0, 1] > 0.7


def test_a_word_that_every_label_uses_is_never_a_keyword(blend):
    text = " ".join([*samples.FILLER, "merenda"])
    shown = {word for s in blend.predict([text], explain=True)[0].suggestions for word in words_of(text, s)}

    assert shown == {"merenda"}


def test_the_encoder_reads_only_what_the_others_are_unsure_of(blend, monkeypatch):
    texts = ["escola professor merenda creche", "ontem aqui", "hospital médico consulta"]
    read, look_up = [], Encoder.look_up
    monkeypatch.setattr(Encoder, "look_up", lambda self, text: read.append(text) or look_up(self, text))
    monkeypatch.setattr(module, "SURE_LEAD", 0.5)
    served = blend.probabilities(texts)

    assert read == ["ontem aqui"]
    assert np.allclose(served[[0, 2]], blend.probabilities(texts, "quick")[[0, 2]], atol=1e-5)
    assert np.allclose(served[1], blend.probabilities(texts, "blend")[1], atol=1e-5)
    explained = [prediction.suggestions[0].probability for prediction in blend.predict(texts, explain=True)]
    assert np.allclose(explained, served.max(axis=1), atol=1e-5)


def test_a_failed_explanation_leaves_the_suggestions(blend, monkeypatch):
    monkeypatch.setattr(module, "keywords", lambda *_: 1 / 0)
    best = blend.predict(["hospital"], explain=True)[0].suggestions[0]

    assert (best.label, best.keywords) == ("health", ())


@pytest.mark.parametrize("member", [None, "linear", "encoder", "lstm", "mfmi"])
def test_a_long_text_is_read_to_its_end(blend, member):
    texts = ["ontem aqui " * 2_000 + " ".join(samples.SUBJECTS[label] * 4) for label in ("school", "river")]
    school = blend.probabilities(texts, member)[:, blend.labels.index("school")]

    assert school[0] > 1.2 * school[1]


def test_no_model_sees_an_identifier(blend):
    texts = [f"Meu CPF é {cpf}, falta remédio" for cpf in ("123.456.789-09", "987.654.321-00")]

    assert "123" not in tokenize(texts[0], "pt").text
    assert np.allclose(*blend.probabilities(texts), atol=1e-6)


def test_excluded_labels_give_way(blend):
    suggestions = blend.predict(["hospital"], exclude=["health"], explain=True)[0].suggestions

    assert {s.label for s in suggestions} == {"school", "river"}
    assert sum(s.probability for s in suggestions) == pytest.approx(1)


def test_no_texts_give_no_predictions(blend):
    assert blend.predict([]) == [] and blend.probabilities([]).shape == (0, 3)


def test_an_unknown_member_or_an_oversized_text_is_refused(blend):
    with pytest.raises(ClassifierError, match="no member 'gru'"):
        blend.predict(["a"], member="gru")
    with pytest.raises(ClassifierError, match="characters long"):
        blend.predict(["a" * (MAX_CHARACTERS + 1)])


def test_strongest_words_are_those_that_many_texts_share():
    model = train([*samples.examples(), Example("xilofone " * 9, "health", 10)], model="linear")

    assert set(model.strongest_words(5)["health"]) == set(samples.SUBJECTS["health"])
    assert "xilofone" not in model.strongest_words(100)["health"]


def test_a_saved_model_is_flat_files_without_pickle_that_need_nothing_else(blend, saved):
    loaded = Classifier.load(saved)

    assert {path.suffix for path in saved.iterdir()} == {".json", ".safetensors", ".onnx"}
    assert loaded.encoder.folder == saved and loaded.curves == blend.curves
    assert loaded.predict(["creche ontem"], explain=True) == blend.predict(["creche ontem"], explain=True)


@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: path.write_bytes(b"[]")])
def test_any_damaged_file_is_reported(saved, tmp_path, damage):
    for name in (path.name for path in saved.iterdir()):
        shutil.copytree(saved, tmp_path, dirs_exist_ok=True)
        damage(tmp_path / name)
        with pytest.raises(ClassifierError, match=r"damaged|not a model"):
            Classifier.load(tmp_path)


def test_saving_replaces_a_model_whole_but_nothing_else(saved, tmp_path):
    small = train(samples.examples(3), model="linear")
    small.save(folder := shutil.copytree(saved, tmp_path / "model"))

    assert Classifier.load(folder).members == ["linear"]
    assert not (folder / "member-lstm.json").exists()
    (tmp_path / "model.json").write_text(json.dumps({"someone": "else's"}))
    with pytest.raises(ClassifierError, match="not a model"):
        small.save(tmp_path)
