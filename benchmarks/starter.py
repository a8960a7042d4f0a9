"""How well the starter does on texts that it never saw: python -m benchmarks.starter CORPORA"""

import argparse
import time
from pathlib import Path

from classifier import encoder, starter
from classifier.data import BLEND, Example
from classifier.evaluation import measure
from classifier.files import read_examples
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    corpora = parser.parse_args().corpora
    check, nothing = read_examples(corpora / "petitions-check.jsonl")
    proposals, _ = read_examples(corpora / "participativo" / "test.jsonl")
    real = [Example(each.text, MINISTRIES[each.label]) for each in proposals if each.label in MINISTRIES]
    lessons = {"descriptions": starter.descriptions(), "attributes": starter.attributes()}

    for name in ("linear", BLEND):
        began = time.process_time()
        model = train(starter.examples(), model=name, encoder=encoder.fetch(), **lessons)
        print(f"{name}: trained in {time.process_time() - began:.0f} s of CPU")
        for title, examples in (("Check set", check), ("Real writing", real)):
            probabilities, abstentions = model.classify([each.text for each in examples])
            found = measure([each.label for each in examples], probabilities, model.labels)
            print(
                f"  {title}: top-1 {found['accuracy']:.1%}, top-5 {found['top5']:.1%}, calibration error "
                f"{found['calibration_error']:.3f}, answers {1 - abstentions.mean():.1%}"
            )
        print(f"  Abstains on {model.classify(nothing)[1].sum()} of {len(nothing)} texts with nothing to classify")


if __name__ == "__main__":
    main()
