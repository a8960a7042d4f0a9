"""A trained classifier: its members, how they are blended, and when it abstains."""

import logging
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from classifier import storage
from classifier.abstention import abstains
from classifier.blending import Blend
from classifier.data import BLEND, MAX_CHARACTERS, SUGGESTIONS, Keyword, Prediction, Spans, Suggestion
from classifier.encoder.documents import with_embeddings, with_word_embeddings
from classifier.encoder.files import FILES
from classifier.encoder.runtime import Encoder
from classifier.errors import ClassifierError
from classifier.explanation import keywords
from classifier.matter.finder import MatterFinder
from classifier.models import METHODS
from classifier.models.base import Method
from classifier.text.tokens import Document, tokenize

BATCH = 512
FINDER = "matter"  # its name among the members' files
logger = logging.getLogger(__name__)


@dataclass
class Classifier:
    """Wherever a `member` is asked for, None means the blend of them all."""

    labels: list[str]
    language: str
    counts: dict[str, int]  # training examples of each label
    methods: dict[str, Method]
    blends: dict[str, Blend]  # for BLEND, and for each member alone
    abstention: dict[str, list[float]]  # the weights of its regression, likewise
    weights: dict[str, float]  # each member's share of the blend
    words: dict[str, list[str]]  # each label's strongest words
    encoder: Encoder | None
    finder: MatterFinder | None = None  # without one, the members read whole texts

    @property
    def members(self) -> list[str]:
        return list(self.methods)

    @property
    def curves(self) -> dict[str, list[dict[str, Any]]]:
        """For each network, every epoch's loss, validation accuracy (None once it trains on all) and seconds."""
        return {name: method.curve for name, method in self.methods.items() if method.curve}

    def strongest_words(self, count: int = 10) -> dict[str, list[str]]:
        """For each label, the words that speak most for it, among those that many texts share."""
        return {label: words[:count] for label, words in self.words.items()}

    def probabilities(self, texts: Sequence[str], member: str | None = None) -> np.ndarray:
        """(texts, labels), calibrated."""
        return self.classify(texts, member)[0]

    def classify(self, texts: Sequence[str], member: str | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The probabilities, and whether the model abstains on each text."""
        blend = self._blend(member)
        probabilities, abstentions = [np.empty((0, len(self.labels)))], [np.empty(0, bool)]
        for documents, _, scores in self._read(texts, blend.weights):
            probabilities.append(blend.probabilities(scores))
            abstentions.append(abstains(self.abstention[member or BLEND], documents, probabilities[-1]))
        return np.concatenate(probabilities), np.concatenate(abstentions)

    def member_probabilities(self, texts: Sequence[str]) -> dict[str, np.ndarray]:
        return {member: self.probabilities(texts, member) for member in self.members}

    def predict(
        self, texts: Sequence[str], explain: bool = False, member: str | None = None, exclude: Collection[str] = ()
    ) -> list[Prediction]:
        """The best labels for each text. Those in `exclude` give their probability up to the others."""
        blend, predictions = self._blend(member), []
        allowed = np.array([label not in exclude for label in self.labels])
        if not allowed.any():
            raise ClassifierError("Every label is excluded, so there is nothing to suggest.")
        served = replace(blend, bias=np.where(allowed, blend.bias, -1e4).tolist())
        for documents, matters, scores in self._read(texts, blend.weights, by_word=explain):
            abstentions = abstains(self.abstention[member or BLEND], documents, blend.probabilities(scores))
            rows = served.probabilities(scores)
            for document, matter, row, abstain in zip(documents, matters, rows, abstentions, strict=True):
                best = [label for label in np.argsort(-row, kind="stable") if allowed[label]][:SUGGESTIONS]
                found = self._keywords(document, served, best) if explain else [()] * len(best)
                suggestions = (
                    Suggestion(self.labels[i], float(row[i]), k) for i, k in zip(best, found, strict=True)
                )
                predictions.append(Prediction(bool(abstain), tuple(suggestions), matter))
        return predictions

    def save(self, folder: Path | str) -> None:
        """The keys are those of format 1, which stored models have."""
        content = {
            **{name: getattr(self, name) for name in ("labels", "language", "counts", "weights", "words")},
            "gates": self.abstention,
            "methods": {name: {"options": m.options, "curve": m.curve} for name, m in self.methods.items()},
            "blends": {
                name: {"weights": b.weights, "bias": b.bias, "doubt": b.smoothing}
                for name, b in self.blends.items()
            },
            "encoder": self.encoder is not None,
        }
        copies = [self.encoder.folder / name for name in FILES] if self.encoder else []
        states = {name: method.state for name, method in self.methods.items()}
        if self.finder:
            content["finder"], states[FINDER] = True, self.finder.state
        storage.write(Path(folder), content, states, copies)

    @classmethod
    def load(cls, folder: Path | str) -> Self:
        folder = Path(folder)
        try:
            content = storage.read(folder)
            for name, saved in content["methods"].items():
                method = content["methods"][name] = METHODS[name](saved["options"])
                method.curve = saved["curve"]
                method.restore(storage.read_state(folder, name))
            content["blends"] = {
                name: Blend(b["weights"], b["bias"], b["doubt"]) for name, b in content["blends"].items()
            }
            content["encoder"] = Encoder(folder) if content["encoder"] else None
            if "finder" in content:
                content["finder"] = MatterFinder.restore(storage.read_state(folder, FINDER))
            return cls(abstention=content.pop("gates"), **content)
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise ClassifierError(f"The model in {folder} is damaged: {error!r}.") from error

    def _blend(self, member: str | None) -> Blend:
        if (blend := self.blends.get(member or BLEND)) is None:
            raise ClassifierError(f"This model has no member {member!r}. It has {', '.join(self.members)}.")
        return blend

    def _read(
        self, texts: Sequence[str], members: Collection[str], by_word: bool = False
    ) -> Iterator[tuple[list[Document], list[Spans], dict[str, np.ndarray]]]:
        """Batches of masked documents cut down to their matter, with its spans and those members' scores."""
        if any(len(text) > MAX_CHARACTERS for text in texts):
            raise ClassifierError(f"A text is over {MAX_CHARACTERS:,} characters long.")
        size = 1 if by_word else BATCH
        for start in range(0, len(texts), size):
            documents, matters = [], []
            for text in texts[start : start + size]:
                document = tokenize(text, self.language)
                matters.append(self.finder.find(text) if self.finder else ((0, len(text)),))
                documents.append(document.within(matters[-1]))
            if self.encoder and "encoder" in members:
                if by_word:
                    documents = [with_word_embeddings(document, self.encoder) for document in documents]
                else:
                    documents = with_embeddings(documents, self.encoder.encode([d.text for d in documents]))
            yield documents, matters, {name: self.methods[name].scores(documents) for name in members}

    def _keywords(self, document: Document, blend: Blend, labels: list[int]) -> list[tuple[Keyword, ...]]:
        try:
            if document.words:
                return keywords(document, self.language, blend, self.methods, labels)
        except Exception:
            logger.exception("The keywords could not be worked out. The suggestions go without them.")
        return [()] * len(labels)
