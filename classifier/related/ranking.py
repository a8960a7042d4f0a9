"""Scoring one report against many. A score is the log odds that two reports tell the same fact."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from classifier.related.fingerprints import PLACES, Fingerprint
from classifier.related.terms import TERM


class Weights(NamedTuple):
    bias: float
    meaning: float  # the vectors' cosine
    words: float
    names: float


# Rounded from logistic regressions on benchmarks/data/events/development.txt. Names weigh less than they do
# there, since unrelated reports from one neighbourhood share its name.
WITH_ENCODER = Weights(bias=-3.35, meaning=6.0, words=5.5, names=2.8)
WORDS_ONLY = Weights(bias=-2.45, meaning=0.0, words=8.5, names=2.3)
SAME_PLACE, OTHER_PLACE = 1.4, -4.5
TIME = -1.2  # times log(1 + weeks apart)
# Months later a place has new troubles, so between these days apart shared words and names fade to that share.
FADING_DAYS, FADED = (60, 180), 0.3
UNKNOWN_DAYS = 7  # apart, when a report has no date

SHORT = 50  # the weight of a short account's terms. A shorter one is no surer for sharing a greater part
NAME_FROM = 3.5  # the weight above which a name is rare
MAX_NAMES = 6.0
# Where more other reports than CROWD share the place and the month, more look alike by chance.
CROWD, CROWD_DAYS, CROWDING = 30, 15, 1.4

LIKELY, WEAK, POSSIBLE = 0.0, -2.5, -6.0
OFFERED = 3
RUNNER_UP = 0.6  # taken off all but the best, which at the same score is right more often
SHORTLIST = 150
LINKS = 8  # the best likely reports, which vouch for those that resemble them

PRECEDENT_WORDS = 3.0  # their weight beside the meaning: a subject depends on them less than a fact does
SIMILAR = 2.5  # the least likeness of a precedent
NEIGHBOURS, AGREEMENT = 10, 2.0  # a precedent gains that much if so many of the closest all have its area


class Match(NamedTuple):
    row: int
    score: float

    @property
    def is_likely(self) -> bool:
        return self.score >= LIKELY


class Comparison(NamedTuple):
    """Arrays with a value for each row of an index."""

    likeness: np.ndarray  # of the subject alone, whatever the names, place and time
    scores: np.ndarray
    is_crowd: np.ndarray  # near in place and time, but about something else

    @classmethod
    def join(cls, parts: Sequence[Comparison]) -> Comparison:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    @property
    def crowding(self) -> float:
        """What to take off every score."""
        return CROWDING * float(np.log(max(1, self.is_crowd.sum() / CROWD)))


class Index:
    """Fingerprints laid out for comparison: a matrix of vectors, and the terms sorted by key."""

    def __init__(self, fingerprints: Sequence[Fingerprint]) -> None:
        self.size = len(fingerprints)
        self.days = np.array([each.day for each in fingerprints], float)
        self.places = np.frombuffer(b"".join(each.places for each in fingerprints), "<u4").reshape(-1, PLACES).T

        terms = np.frombuffer(b"".join(each.terms for each in fingerprints), TERM)
        counts = np.array([len(each.terms) // TERM.itemsize for each in fingerprints], int)
        rows = np.repeat(np.arange(self.size, dtype=np.uint32), counts)
        self.norms = np.sqrt(np.bincount(rows, terms["weight"] / np.float32(10), self.size).clip(SHORT))
        # As one number each, which sorts faster than three arrays would.
        packed = np.sort(terms["key"].astype(np.uint64) << 32 | rows << 1 | terms["is_name"])
        self.keys, rest = (packed >> 32).astype(np.uint32), packed.astype(np.uint32)
        self.rows, self.is_name = rest >> 1, (rest & 1).astype(bool)

        by_encoder = defaultdict(list)
        for row, each in enumerate(fingerprints):
            if each.vector:
                by_encoder[each.encoder].append(row)
        self.vectors = {}
        for encoder, members in by_encoder.items():
            stored = b"".join(fingerprints[row].vector for row in members)
            matrix = np.frombuffer(stored, np.int8).reshape(len(members), -1)
            norms = np.sqrt(np.einsum("ij,ij->i", matrix, matrix, dtype=np.float32)).clip(1)
            self.vectors[encoder] = np.array(members), matrix, norms

    def compare(self, report: Fingerprint) -> Comparison:
        words, names = self._shared_terms(report)
        likeness = WORDS_ONLY.words * words
        terms, rest = likeness + WORDS_ONLY.names * names, np.full(self.size, WORDS_ONLY.bias)
        if report.encoder in self.vectors:
            rows, matrix, norms = self.vectors[report.encoder]
            vector = np.frombuffer(report.vector, np.int8).astype(np.float32)
            meaning = np.einsum("ij,j->i", matrix, vector / max(1.0, float(np.linalg.norm(vector)))) / norms
            likeness[rows] = WITH_ENCODER.meaning * meaning + PRECEDENT_WORDS * words[rows]
            terms[rows] = (WITH_ENCODER.words * words + WITH_ENCODER.names * names)[rows]
            rest[rows] = WITH_ENCODER.bias + WITH_ENCODER.meaning * meaning

        own = np.frombuffer(report.places, "<u4")
        same = np.zeros(self.size, bool)
        for place in own[own > 0]:
            same |= (self.places == place).any(axis=0)
        other = ~same & (self.places[0] > 0) & (own[0] > 0)
        days = np.nan_to_num(np.abs(self.days - np.array(report.day, float)), nan=UNKNOWN_DAYS)
        terms *= np.interp(days, FADING_DAYS, (1, FADED))
        scores = terms + rest + SAME_PLACE * same + OTHER_PLACE * other + TIME * np.log1p(days / 7)
        return Comparison(likeness, scores, ~other & (days <= CROWD_DAYS) & (scores < LIKELY))

    def _shared_terms(self, report: Fingerprint) -> tuple[np.ndarray, np.ndarray]:
        """The evidence of the shared terms, and of those that either report writes as names."""
        terms = np.frombuffer(report.terms, TERM)
        starts, ends = (np.searchsorted(self.keys, terms["key"], side) for side in ("left", "right"))
        found = np.concatenate([np.arange(0), *map(np.arange, starts, ends, strict=True)])
        weights = np.repeat(terms["weight"] / 10, ends - starts)
        is_name = np.repeat(terms["is_name"], ends - starts) | self.is_name[found]
        norm = np.sqrt(max(SHORT, terms["weight"].sum() / 10))
        words = np.bincount(self.rows[found], weights, self.size) / (self.norms * norm)
        names = np.bincount(self.rows[found], is_name * (weights - NAME_FROM).clip(0), self.size)
        return np.sqrt(words), np.sqrt(names.clip(max=MAX_NAMES))


def best_first(values: np.ndarray, least: float) -> np.ndarray:
    """The rows whose value is at least that."""
    rows = np.flatnonzero(values >= least)
    return rows[np.argsort(-values[rows], kind="stable")]


def rank(report: Fingerprint, shortlist: Sequence[Fingerprint], crowding: float) -> list[Match]:
    """Rank the best that the reader may see, so that no other report vouches for one."""
    index = Index(shortlist)
    scores = index.compare(report).scores - crowding
    support = np.zeros(index.size)
    for row in best_first(scores, LIKELY)[:LINKS]:
        onward = index.compare(shortlist[row]).scores - crowding
        onward[row] = -np.inf
        support += np.where(onward >= LIKELY, _probability(scores[row]) * _probability(onward), 0)
    scores += np.log1p(support) * (scores >= WEAK)
    scores -= RUNNER_UP * (scores < scores.max(initial=-np.inf))
    return [Match(int(row), float(scores[row])) for row in best_first(scores, POSSIBLE - RUNNER_UP)]


def rank_earlier(reports: Sequence[Fingerprint]) -> Iterator[list[Match]]:
    """For each report, those before it that may tell the same fact."""
    index = Index(reports)
    for number, report in enumerate(reports):
        earlier = Comparison(*(values[:number] for values in index.compare(report)))
        rows = best_first(earlier.scores - earlier.crowding, POSSIBLE)[:SHORTLIST]
        matches = rank(report, [reports[row] for row in rows], earlier.crowding)
        yield [Match(int(rows[row]), score) for row, score in matches]


def precedents(likeness: Sequence[float], areas: Sequence[str]) -> list[int]:
    """Which of the closest decided cases to show, best first. One that was decided unlike the rest counts less."""
    scores = np.add(likeness, [AGREEMENT * areas.count(area) / NEIGHBOURS for area in areas])
    return best_first(scores, -np.inf)[:OFFERED].tolist()


def _probability(scores: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-scores.clip(-30)))
