import pytest

from tests.classifier import samples


@pytest.fixture(scope="session")
def blend(encoder):
    from classifier.training import train

    attributes = {"health": {"a service": True}, "school": {"a service": None}, "river": {"a service": False}}
    return train(samples.examples(50), encoder=encoder, attributes=attributes)
