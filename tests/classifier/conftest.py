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
    return samples.tiny_bert(tmp_path_factory.mktemp("checkpoint"))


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
