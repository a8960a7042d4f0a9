"""How well the starter does on texts that it never saw.

python -m benchmarks.starter CORPORA [--model DIR] [--part train]

Settings are chosen with `--part train`, which reads no check set.
"""

import argparse
import time
from pathlib import Path

from classifier import encoder, starter
from classifier.data import BLEND, Example
from classifier.evaluation import measure
from classifier.files import read_examples
from classifier.model import Classifier
from classifier.training import train

# The ministries of participativo that stand for an area.
MINISTRIES = {
    "Saúde": "HEA",
    "Educação": "EDU",
    "Meio Ambiente e Mudança do Clima": "ENV",
    "Previdência Social": "SOC",
    "Trabalho e Emprego": "LAB",
    "Cidades": "URB",
}
PROTECTED = ("DOM", "CHI", "ELD")


def train_starter() -> Classifier:
    began = time.process_time()
    model = train(
        starter.examples(),
        descriptions=starter.descriptions(),
        attributes=starter.attributes(),
        encoder=encoder.fetch(),
    )
    print(f"Trained in {time.process_time() - began:.0f} s of CPU")
    return model


def report(title: str, model: Classifier, member: str | None, examples: list[Example]) -> None:
    probabilities, abstentions = model.classify([each.text for each in examples], member)
    found = measure([each.label for each in examples], probabilities, model.labels)
    recalls = {code: row["recall"] for code, row in found["per_label"].items() if code in PROTECTED}
    print(
        f"  {title}: top-1 {found['accuracy']:.1%}, top-5 {found['top5']:.1%}, "
        f"calibration error {found['calibration_error']:.3f}, abstains {abstentions.mean():.1%}",
        *(f"{code} {recall:.0%}" for code, recall in recalls.items()),
        sep=", ",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--model", type=Path, help="a starter that is already trained")
    parser.add_argument("--part", choices=("train", "test"), default="test")
    options = parser.parse_args()
    model = Classifier.load(options.model) if options.model else train_starter()
    proposals, _ = read_examples(options.corpora / "participativo" / f"{options.part}.jsonl")
    real = [Example(each.text, MINISTRIES[each.label]) for each in proposals if each.label in MINISTRIES]

    for member in (None, BLEND, "linear"):
        print(member or "served")
        report("Real writing", model, member, real)
        for name in ("petitions-check", "documents-check") * (options.part == "test"):
            check, nothing = read_examples(options.corpora / f"{name}.jsonl")
            report(name, model, member, check)
            if nothing:
                print(f"  Abstains on {model.classify(nothing, member)[1].sum()} of {len(nothing)} empty texts")


if __name__ == "__main__":
    main()
