"""A trained classifier: its members, how they are blended, and when it abstains."""

import logging
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import batched, compress
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from classifier import storage
from classifier.abstention import abstains
from classifier.blending import Blend
from classifier.data import (
    BLEND,
    GENERAL,
    QUICK,
    SUGGESTIONS,
    Keyword,
    Prediction,
    Spans,
    Suggestion,
    check_lengths,
)
from classifier.encoder.documents import with_embeddings, with_word_embeddings
from classifier.encoder.files import FILES
from classifier.encoder.runtime import Encoder
from classifier.errors import ClassifierError
from classifier.explanation import keywords
from classifier.matter.finder import MatterFinder
from classifier.models import METHODS
from classifier.models.base import Method
from classifier.models.embedding import Likeness
from classifier.text.tokens import Document, tokenize

BATCH = 512
SURE_LEAD = 0.12  # of the quick blend's first probability over its second, from which the encoder is not asked
FINDER, PROJECTION = "matter", "projection"  # their names among the members' files
logger = logging.getLogger(__name__)


class _Answer(NamedTuple):
    blend: Blend  # the one that answered
    matter: Spans
    document: Document  # masked, and cut down to its matter
    logits: np.ndarray
    abstain: bool


@dataclass
class Classifier:
    """Wherever a `member` is asked for, None means the served model."""

    labels: list[str]
    language: str
    counts: dict[str, int]  # training examples of each label
    methods: dict[str, Method]
    blends: dict[str, Blend]  # for BLEND, QUICK, GENERAL and NO_NETWORKS, and for each member alone
    abstention: dict[str, list[float]]  # the weights of its regression, likewise
    weights: dict[str, float]  # each member's share of the blend
    words: dict[str, list[str]]  # each label's strongest words
    encoder: Encoder | None = None
    finder: MatterFinder | None = None  # without one, the members read whole texts
    projection: np.ndarray | None = None  # explains an encoder that pools its first piece
    neutral: frozenset[str] = frozenset()  # words that are never keywords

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
        answers = list(self._answer(texts, member))
        probabilities = np.array([answer.blend.softmax(answer.logits) for answer in answers])
        return probabilities.reshape(-1, len(self.labels)), np.array([a.abstain for a in answers], bool)

    def member_probabilities(self, texts: Sequence[str]) -> dict[str, np.ndarray]:
        """Of each member alone, and of the blend without the networks."""
        return {
            name: self.probabilities(texts, name) for name in self.blends if name not in (BLEND, QUICK, GENERAL)
        }

    def predict(
        self, texts: Sequence[str], explain: bool = False, member: str | None = None, exclude: Collection[str] = ()
    ) -> list[Prediction]:
        """The best labels for each text. Those in `exclude` give their probability up to the others."""
        allowed, predictions = np.array([label not in exclude for label in self.labels]), []
        if not allowed.any():
            raise ClassifierError("Every label is excluded, so there is nothing to suggest.")
        for answer in self._answer(texts, member, by_word=explain):
            row = answer.blend.softmax(np.where(allowed, answer.logits, -1e4))
            best = [label for label in np.argsort(-row, kind="stable") if allowed[label]][:SUGGESTIONS]
            found = self._keywords(answer, allowed, best) if explain else [()] * len(best)
            suggestions = (Suggestion(self.labels[i], float(row[i]), k) for i, k in zip(best, found, strict=True))
            predictions.append(Prediction(answer.abstain, tuple(suggestions), answer.matter))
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
            "neutral": sorted(self.neutral),
        }
        copies = [self.encoder.folder / name for name in FILES] if self.encoder else []
        states = {name: method.state for name, method in self.methods.items()}
        if self.finder:
            content["finder"], states[FINDER] = True, self.finder.state
        if self.projection is not None:
            content["projection"], states[PROJECTION] = True, {"weights": self.projection}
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
            if "projection" in content:
                content["projection"] = storage.read_state(folder, PROJECTION)["weights"]
            content["neutral"] = frozenset(content.get("neutral", ()))
            return cls(abstention=content.pop("gates"), **content)
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise ClassifierError(f"The model in {folder} is damaged: {error!r}.") from error

    def _answer(self, texts: Sequence[str], member: str | None, by_word: bool = False) -> Iterator[_Answer]:
        if member and member not in self.blends:
            raise ClassifierError(f"This model has no member {member!r}. It has {', '.join(self.members)}.")
        check_lengths(texts)
        cascade = [member] if member else [name for name in (QUICK, GENERAL, BLEND) if name in self.blends]
        for batch in batched(texts, 1 if by_word else BATCH, strict=False):
            yield from self._answer_batch(batch, cascade, by_word)

    def _answer_batch(self, texts: Sequence[str], cascade: list[str], by_word: bool) -> list[_Answer]:
        """Each blend of the cascade passes the texts that are not for it on to the next."""
        matters = [self.finder.find(text) if self.finder else ((0, len(text)),) for text in texts]
        unsure = {row: tokenize(text, self.language).within(matters[row]) for row, text in enumerate(texts)}
        answers: dict[int, _Answer] = {}
        scores: dict[str, np.ndarray] = {}
        for name in cascade:
            blend, documents = self.blends[name], list(unsure.values())
            if documents[0].embedding is None and any(self.methods[m].NEEDS_ENCODER for m in blend.weights):
                documents = self._embed(documents, by_word)
            scores |= {member: self.methods[member].scores(documents) for member in blend.weights - scores.keys()}
            logits = blend.logits(scores)
            probabilities = blend.softmax(logits)
            abstentions = abstains(self.abstention[name], documents, probabilities)
            for n, row in enumerate(unsure):
                answers[row] = _Answer(blend, matters[row], documents[n], logits[n], bool(abstentions[n]))
            passed_on = ~self._settles(name, documents, probabilities) | abstentions
            unsure = dict(compress(zip(unsure, documents, strict=True), passed_on))
            scores = {member: rows[passed_on] for member, rows in scores.items()}
            if not unsure:
                break
        return list(answers.values())

    def _settles(self, name: str, documents: list[Document], probabilities: np.ndarray) -> np.ndarray:
        if name == GENERAL and isinstance(likeness := self.methods["likeness"], Likeness):
            return likeness.are_general(documents)
        second, first = np.sort(probabilities)[:, -2:].T
        return first - second >= SURE_LEAD

    def _embed(self, documents: list[Document], by_word: bool) -> list[Document]:
        assert self.encoder is not None
        if by_word:
            return [with_word_embeddings(document, self.encoder, self.projection) for document in documents]
        return with_embeddings(documents, self.encoder.encode([document.text for document in documents]))

    def _keywords(self, answer: _Answer, allowed: np.ndarray, labels: list[int]) -> list[tuple[Keyword, ...]]:
        served = replace(answer.blend, bias=np.where(allowed, answer.blend.bias, -1e4).tolist())
        try:
            if answer.document.words:
                return keywords(answer.document, self.language, served, self.methods, labels, self.neutral)
        except Exception:
            logger.exception("The keywords could not be worked out. The suggestions go without them.")
        return [()] * len(labels)
