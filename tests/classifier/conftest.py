import pytest

from classifier import encoder as encoders
from tests.classifier import samples


@pytest.fixture(scope="session", autouse=True)
def one_thread():
    """These models are tiny, and on a busy machine threads only wait for each other."""
    import torch

    torch.set_num_threads(1)


@pytest.fixture(scope="session")
def checkpoint(tmp_path_factory):
    """A tiny BERT with random weights, saved as the hub's models are."""
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers, processors
    from transformers import BertConfig, BertModel

    folder = tmp_path_factory.mktemp("checkpoint")
    words = ["[UNK]", "[CLS]", "[SEP]", *samples.FILLER, *(w for ws in samples.SUBJECTS.values() for w in ws)]
    tokenizer = Tokenizer(models.WordPiece({word: number for number, word in enumerate(words)}, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    tokenizer.save(str(folder / "tokenizer.json"))
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 64}
    bert = BertModel(BertConfig(vocab_size=len(words), initializer_range=0.1, **sizes))
    bert.embeddings.word_embeddings.weight.data *= 4  # so that a word says more than its position does
    bert.save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def encoder(checkpoint, tmp_path_factory):
    cache = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(encoders, "user_cache_path", lambda _: cache)
        return encoders.fetch(str(checkpoint))


@pytest.fixture(scope="session")
def blend(encoder):
    from classifier.training import train

    attributes = {"health": {"a service": True}, "school": {"a service": None}, "river": {"a service": False}}
    return train(samples.examples(50), encoder=encoder, attributes=attributes)
