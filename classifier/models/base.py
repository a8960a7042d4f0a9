"""The contract that every method keeps: fit, score, be explained, and be stored without pickle."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np
import torch

from classifier.data import Attributes, Kind
from classifier.features.vectors import WordVectors
from classifier.matter.finder import MatterFinder
from classifier.progress import Step
from classifier.text.tokens import Document

# Arrays, and values that JSON can hold.
State = dict[str, Any]
# From how present each word is (rows, words; 1 as written, 0 deleted) to scores (rows, labels).
ScoreFunction = Callable[[torch.Tensor], torch.Tensor]

MAX_OCCLUDED_WORDS = 300


@dataclass(frozen=True)
class Dataset:
    """What a method learns from. `targets` index `labels`, and each label's first row describes it."""

    documents: list[Document]
    targets: np.ndarray
    weights: np.ndarray
    kinds: np.ndarray
    labels: list[str]
    language: str
    seed: int
    vectors: WordVectors | None = None
    attributes: Attributes = field(default_factory=dict)
    finder: MatterFinder | None = None  # what cut the examples down to their matter
    unlabelled: Sequence[Document] = ()
    nothing: Sequence[Document] = ()  # texts with nothing to classify
    soft_targets: np.ndarray | None = None  # (rows, labels), which a network learns instead of `targets`

    def subset(self, rows: np.ndarray) -> Self:
        columns = {name: getattr(self, name) for name in ("targets", "weights", "kinds", "soft_targets")}
        chosen = {name: column[rows] for name, column in columns.items() if column is not None}
        return replace(self, documents=[self.documents[row] for row in rows], **chosen)

    @property
    def descriptions(self) -> list[Document]:
        return [self.documents[row] for row in np.unique(self.targets, return_index=True)[1]]

    @property
    def invented_share(self) -> float:
        """Of the weight, counting the descriptions."""
        return float(self.weights[np.isin(self.kinds, [Kind.INVENTED, Kind.TOPIC])].sum() / self.weights.sum())

    @property
    def label_weights(self) -> np.ndarray:
        return np.bincount(self.targets, self.weights, len(self.labels))

    @property
    def log_prior(self) -> np.ndarray:
        return np.log(self.label_weights / self.weights.sum()).astype(np.float32)

    @property
    def balanced_weights(self) -> np.ndarray:
        """The examples' weights, scaled so that every label weighs the same."""
        return self.weights * (self.label_weights.mean() / self.label_weights)[self.targets]


class Method(ABC):
    DEFAULTS: ClassVar[dict[str, Any]] = {}
    PAPER: ClassVar[dict[str, Any]] = {}  # where the published settings differ
    SEARCH: ClassVar[dict[str, list[Any]]] = {}  # what a random search draws from
    # The factor from scores to logits that the blend starts from.
    SCORE_SCALE: ClassVar[float] = 1.0
    NEEDS_ENCODER: ClassVar[bool] = False

    def __init__(self, options: Mapping[str, Any]) -> None:
        self.options = {**self.DEFAULTS, **options}
        self.state: State = {}
        self.curve: list[dict[str, Any]] = []

    @property
    def needs_vectors(self) -> bool:
        return False

    @abstractmethod
    def fit(self, dataset: Dataset, step: Step, validation: Dataset | None = None) -> None:
        """Fill `state`. The validation texts are only for the learning curve."""

    def refit(self, dataset: Dataset, step: Step) -> None:
        """Learn from the validation texts too, once the blend has been fitted on them."""
        self.fit(dataset, step)

    def restore(self, state: State) -> None:
        self.state = state

    @abstractmethod
    def scores(self, documents: Sequence[Document]) -> np.ndarray:
        """(documents, labels), on a scale of the method's own. The blend calibrates them."""

    def score_function(self, document: Document) -> ScoreFunction:
        """The scores as a function that Captum can differentiate."""
        whole = torch.from_numpy(self.scores([document])).float()
        contributions = torch.from_numpy(self.contributions(document)).float()
        return lambda presence: whole + (presence - 1) @ contributions

    def contributions(self, document: Document) -> np.ndarray:
        """What each word adds to each score: (words, labels). By default, found by deleting it."""
        tried = min(len(document.words), MAX_OCCLUDED_WORDS)
        scores = self.scores([document, *(document.without({position}) for position in range(tried))])
        return np.pad(scores[0] - scores[1:], ((0, len(document.words) - tried), (0, 0)))
