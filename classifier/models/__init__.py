"""Every method, by the name that selects it."""

from classifier.models.base import Method
from classifier.models.classical import LinearSVM, Logistic, RadialSVM
from classifier.models.cnn import CNN
from classifier.models.embedding import EmbeddingRegression, Likeness
from classifier.models.linear import Linear
from classifier.models.mfmi import MFMI
from classifier.models.recurrent import GRU, LSTM
from classifier.models.trees import Boosting, Forest

METHODS: dict[str, type[Method]] = {
    "linear": Linear,
    "encoder": EmbeddingRegression,
    "likeness": Likeness,
    "logistic": Logistic,
    "svm": LinearSVM,
    "rbf": RadialSVM,
    "forest": Forest,
    "boosting": Boosting,
    "cnn": CNN,
    "lstm": LSTM,
    "gru": GRU,
    "mfmi": MFMI,
}
