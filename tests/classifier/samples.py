"""A few dozen texts on three subjects, which any working method can tell apart."""

import random

from classifier.data import Example

SUBJECTS = {
    "health": ["remédio", "hospital", "cirurgia", "médico", "consulta"],
    "school": ["escola", "professor", "matrícula", "merenda", "creche"],
    "river": ["poluição", "esgoto", "peixes", "desmatamento", "queimada"],
}
FILLER = ["falta", "porque", "desde", "ontem", "bairro", "muito", "problema", "ninguém", "resolve", "aqui"]


def examples(each: int = 30, seed: int = 0, labels=tuple(SUBJECTS)) -> list[Example]:
    draw = random.Random(seed)
    rows = []
    for label in labels:
        for _ in range(each):
            words = draw.sample(SUBJECTS[label], 3) + draw.sample(FILLER, draw.randint(2, 7))
            draw.shuffle(words)
            rows.append(Example(" ".join(words), label))
    return rows


def accuracy(model, member=None) -> float:
    unseen = examples(10, seed=1, labels=[label for label in SUBJECTS if label in model.labels])
    predictions = model.predict([example.text for example in unseen], member=member)
    hits = [p.suggestions[0].label == e.label for p, e in zip(predictions, unseen, strict=True)]
    return sum(hits) / len(hits)
