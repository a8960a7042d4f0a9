"""The rules for noticing several matters, on a model whose scores and embeddings the test sets."""

from types import SimpleNamespace

import numpy as np

from classifier.parts import find_parts

LABELS = {"remédio": "HEA", "creche": "EDU", "pensão": "FAM", "fatura": "CON"}
INTRODUCTION = "Sou mãe de três filhos e não sei a quem recorrer."
MEDICINE = "O posto está sem o remédio do mais velho."
CRECHE = "A caçula está há um ano sem creche."
SUPPORT = "O pai deles não paga a pensão faz meses."
BILL = "E a companhia de luz errou a minha fatura."


def noticed(*sentences, alike=()):
    """Each keyword is 97% sure, or 60% beside the introduction. Texts with the words `alike` embed as one."""

    def probabilities(texts, member):
        rows = np.array([[0.01 + 0.96 * (word in text) for word in LABELS] for text in texts])
        rows += np.array([[0.36 * (INTRODUCTION in text)] for text in texts])
        return rows / rows.sum(axis=1, keepdims=True)

    def encode(texts):
        words = [next(word for word in LABELS if word in text) for text in texts]
        return np.eye(4)[[list(LABELS).index(alike[0] if word in alike else word) for word in words]]

    encoder = SimpleNamespace(encode=encode)
    model = SimpleNamespace(labels=list(LABELS.values()), blends={}, probabilities=probabilities, encoder=encoder)
    text = " ".join(sentences)
    return [part.label for part in find_parts(model, text, ((0, len(text)),))]


def test_an_introduction_does_not_weaken_the_first_matter():
    assert noticed(INTRODUCTION, MEDICINE, BILL) == ["HEA", "CON"]


def test_two_passages_that_resemble_each_other_are_one_matter():
    assert noticed(MEDICINE, CRECHE) == ["HEA", "EDU"]
    assert noticed(MEDICINE, CRECHE, alike=("remédio", "creche")) == []


def test_in_a_list_of_matters_those_that_resemble_each_other_stay_apart():
    alike = ("remédio", "creche", "pensão")
    assert noticed(MEDICINE, CRECHE, SUPPORT, BILL, alike=alike) == ["HEA", "EDU", "FAM", "CON"]
