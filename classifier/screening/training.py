"""`python -m classifier.screening.training` fits the risk model's bundled weights, from model-written examples."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, starmap
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from classifier import matter
from classifier.screening.examples import Case, cases, framed
from classifier.screening.features import LONG_AGO, Reading, Terms
from classifier.screening.formalities import without_formalities
from classifier.screening.passages import RUN_WORDS, runs
from classifier.screening.risk import RiskModel, Vocabulary
from classifier.text.masking import blank

WORD_SCALE, SPELLING_SCALE, CONCEPT_SCALE = 0.1, 0.26, 0.25
BOILERPLATE = ("chatter", "forms", "legal", "letters", "messages", "proceedings")  # the matter finder's examples
BOILERPLATE_WEIGHT = PART_WEIGHT = 0.3


class Sample(NamedTuple):
    terms: Terms
    label: bool
    weight: float = 1.0


def fit(examples: Sequence[Case]) -> RiskModel:
    readings = [(case, Reading(blank(case.text))) for case in examples]
    wholes = [(case, _whole(reading)) for case, reading in readings]
    boilerplate = [_whole(Reading(blank(without_formalities(line)))) for line in _boilerplate()]
    harmless = [Sample(terms, False, BOILERPLATE_WEIGHT) for terms in boilerplate]
    harmless += [
        Sample(terms, False, PART_WEIGHT) for case, reading in readings for terms in _parts(case, reading)
    ]
    urgent = [Sample(terms, case.urgent) for case, terms in wholes] + harmless
    sensitive = [Sample(terms, case.sensitive) for case, terms in wholes] + harmless
    surroundings = [
        *chain.from_iterable(starmap(_sentences, readings)),
        *(Sample(terms, True, BOILERPLATE_WEIGHT) for terms in boilerplate),
        *(Sample(_whole(Reading(line)), True) for line in framed("general")),
        *(Sample(_whole(Reading(line)), False, 3) for line in framed("particular")),
    ]

    counts = [Counter(chain.from_iterable(kind)) for kind in zip(*(each.terms for each in urgent), strict=True)]
    words, spellings, concepts = (sorted(term for term in own if own[term] > 1) for own in counts)
    rarities = 1 + np.log(len(examples) / np.array([counts[1][term] for term in spellings]))
    scales = np.r_[[WORD_SCALE] * len(words), SPELLING_SCALE * rarities, [CONCEPT_SCALE] * len(concepts)]
    vocabulary = Vocabulary([words, spellings, concepts])
    fitted = (_regression(samples, vocabulary, scales) for samples in (urgent, sensitive, surroundings))
    weights, biases = zip(*fitted, strict=True)
    return RiskModel(vocabulary, np.column_stack(weights), np.array(biases))


def _whole(reading: Reading) -> Terms:
    return reading.terms(range(len(reading.sentences)))


def _parts(case: Case, reading: Reading) -> Iterator[Terms]:
    """Every passage of a long, ordinary text is ordinary too."""
    lengths = [sentence.words for sentence in reading.sentences]
    if not case.urgent and not case.sensitive and sum(lengths) > RUN_WORDS // 2:
        numbers = range(len(lengths))
        yield from (reading.terms(numbers[run]) for run in runs(lengths))
        yield from (reading.terms([number]) for number in numbers)


def _boilerplate() -> Iterator[str]:
    for name in BOILERPLATE:
        lines = (Path(matter.__file__).parent / "examples" / f"{name}.txt").read_text(encoding="utf-8")
        yield from (line for line in lines.splitlines() if "{" not in line)


def _sentences(case: Case, reading: Reading) -> Iterator[Sample]:
    """Whether each is surroundings. Setting aside part of an urgent case is the costly mistake."""
    for number, concepts in enumerate(reading.concepts):
        terms = reading.terms([number])
        if case.surroundings or (LONG_AGO in concepts and not case.urgent):
            yield Sample(terms, True, 4)
        elif LONG_AGO not in concepts or len(reading.sentences) == 1:
            yield Sample(terms, False, 2 if case.urgent else 0.5)


def _regression(samples: list[Sample], vocabulary: Vocabulary, scales: np.ndarray) -> tuple[np.ndarray, float]:
    """Terms are also scaled by their naive Bayes ratios (Wang and Manning's NBSVM), which spares the rare ones."""
    rows, values = zip(*(vocabulary.encode(sample.terms) for sample in samples), strict=True)
    parts = np.concatenate(values), list(chain.from_iterable(rows)), [0, *accumulate(map(len, rows))]
    features = sparse.csr_matrix(parts, shape=(len(samples), len(scales))).sorted_indices()
    labels, weights = np.array([s.label for s in samples]), np.array([s.weight for s in samples])
    weights[labels] *= weights[~labels].sum() / weights[labels].sum()
    yes, no = (features.sign().T @ (weights * chosen) + 5 for chosen in (labels, ~labels))
    scales = scales * (1 + np.abs(np.log(yes / no))) / 2
    model = LogisticRegression(alpha=1 / 3, max_iter=500).fit(features @ sparse.diags(scales), labels, weights)
    return model.coef_[0] * scales, model.intercept_[0]


if __name__ == "__main__":
    fit(cases()).save()
