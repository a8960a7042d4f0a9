import shutil

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from tests.classifier import samples


@pytest.fixture(scope="session")
def blend(encoder):
    from classifier.training import train

    attributes = {"health": {"a service": True}, "school": {"a service": None}, "river": {"a service": False}}
    return train(samples.examples(50), encoder=encoder, attributes=attributes)


@pytest.fixture(scope="session")
def first_piece_encoder(encoder, tmp_path_factory):
    from classifier.encoder.runtime import PIECES, Encoder

    cached = shutil.ignore_patterns("vectors-*")  # which were pooled the other way
    folder = shutil.copytree(encoder.folder, tmp_path_factory.mktemp("first") / "encoder", ignore=cached)
    save_file(load_file(folder / PIECES) | {"pools_first_piece": np.array([True])}, folder / PIECES)
    return Encoder(folder)
