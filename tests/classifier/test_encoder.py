import json

import numpy as np
import pytest
import torch

from classifier import encoder as encoders
from classifier.encoder.cache import cached_embeddings
from classifier.encoder.conversion import pools_first_piece
from classifier.errors import ClassifierError
from classifier.progress import silent


@pytest.fixture
def empty_cache(monkeypatch, tmp_path):
    monkeypatch.setattr(encoders, "user_cache_path", lambda _: tmp_path / "cache")


def test_the_int8_graph_computes_what_the_checkpoint_does(encoder, checkpoint):
    from transformers import BertModel

    text = "falta remédio desde ontem aqui"
    ids = torch.tensor([encoder.loaded.tokenizer.encode(text).ids])
    expected = BertModel.from_pretrained(checkpoint)(ids).last_hidden_state[0].detach()
    found = torch.from_numpy(encoder.pieces(encoder.look_up(text.upper())[0]))

    assert torch.cosine_similarity(found, expected).min() > 0.999


def test_only_fetching_makes_an_encoder_available(empty_cache, checkpoint, monkeypatch):
    monkeypatch.setenv("TRIAGEM_ENCODER", str(checkpoint))
    assert encoders.cached() is None
    assert encoders.fetch() is encoders.cached() is not None

    monkeypatch.setenv("TRIAGEM_ENCODER", "none")
    assert encoders.fetch() is encoders.cached() is None


def test_a_folder_that_is_no_checkpoint_is_refused(empty_cache, tmp_path):
    with pytest.raises(ClassifierError, match=r"lacks config\.json"):
        encoders.fetch(str(tmp_path))
    assert encoders.cached(str(tmp_path)) is None


def test_vectors_are_kept_only_for_the_last_runs_texts(tmp_path):
    computed = []

    def compute(texts):
        computed.extend(texts)
        return np.array([[len(text)] for text in texts], np.float32)

    for texts in (["a", "bb", "a"], ["bb", "ccc"], ["a", "ccc"]):
        vectors = cached_embeddings(tmp_path / "vectors", texts, compute, silent)
        assert [vector[0] for vector in vectors] == [len(text) for text in texts]

    assert computed == ["a", "bb", "ccc", "a"]


def test_damaged_vectors_are_computed_again(encoder):
    before = encoder.encode_cached(["falta remédio"])
    (encoder.folder / "vectors-training.safetensors").write_bytes(b"half a file" * 99)

    assert np.array_equal(encoder.encode_cached(["falta remédio"]), before)


def test_a_damaged_encoder_counts_as_missing_until_it_is_fetched_again(empty_cache, checkpoint):
    (encoders.fetch(str(checkpoint)).folder / "encoder.onnx").write_bytes(b"half a file")
    encoders._open.cache_clear()  # as in a new process

    assert encoders.cached(str(checkpoint)) is None
    assert encoders.fetch(str(checkpoint)).encode(["falta remédio"]).shape == (1, 32)


def test_a_cancelled_run_keeps_the_embeddings_that_it_computed(tmp_path):
    texts, computed = [str(number) for number in range(100)], []

    def compute(batch):
        computed.extend(batch)
        return np.ones((len(batch), 1), np.float32)

    def cancel_midway(done):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached_embeddings(tmp_path / "vectors", texts, compute, cancel_midway)
    cached_embeddings(tmp_path / "vectors", texts, compute, silent)

    assert computed == texts


def test_a_checkpoint_says_how_it_is_pooled(tmp_path):
    assert not pools_first_piece(tmp_path)
    (tmp_path / "1_Pooling").mkdir()
    for first in (True, False):
        (tmp_path / "1_Pooling/config.json").write_text(json.dumps({"pooling_mode_cls_token": first}))
        assert pools_first_piece(tmp_path) is first


def test_a_first_piece_encoder_gives_that_pieces_vector(first_piece_encoder, encoder):
    first = encoder.pieces(encoder.look_up("falta remédio")[0])[0]

    assert np.allclose(first_piece_encoder.encode(["falta remédio"])[0], first / np.linalg.norm(first), atol=1e-6)


def test_a_new_encoder_deletes_the_vectors_of_the_one_before(empty_cache, tmp_path):
    (old := tmp_path / "cache/encoders/old").mkdir(parents=True)
    (old / "vectors-training.sqlite3").touch()
    with pytest.raises(ClassifierError):
        encoders.fetch(str(tmp_path))

    assert not list(old.iterdir())
