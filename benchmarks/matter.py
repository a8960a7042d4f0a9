"""What finding the matter is worth to the linear starter: python -m benchmarks.matter CORPORA"""

import argparse
import time
from itertools import cycle
from pathlib import Path

import numpy as np

from benchmarks.starter import MINISTRIES
from classifier import starter
from classifier.data import Example
from classifier.files import read_examples
from classifier.recipe import Recipe
from classifier.text.tokens import tokenize
from classifier.training import train

# Model-written layouts with {} for the text. None of them is among the finder's examples.
WRAPPERS = Path(__file__).parent / "data" / "wrappers.txt"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    corpora = parser.parse_args().corpora
    proposals, _ = read_examples(corpora / "participativo" / "test.jsonl")
    bare = [Example(each.text, MINISTRIES[each.label]) for each in proposals if each.label in MINISTRIES]
    wrappers = cycle(WRAPPERS.read_text(encoding="utf-8").split("\n====\n"))
    sets = {
        "Real writing, bare": bare,
        "Real writing, wrapped": [Example(next(wrappers).replace("{}", e.text), e.label) for e in bare],
        "documents-check": read_examples(corpora / "documents-check.jsonl")[0],
        "petitions-check": read_examples(corpora / "petitions-check.jsonl")[0],
    }

    # The preset changes nothing else in the linear model.
    for title, preset in (("Without the finder", "paper"), ("With the finder", "default")):
        model = train(
            starter.examples(), model="linear", descriptions=starter.descriptions(), recipe=Recipe(preset)
        )
        print(title)
        for name, examples in sets.items():
            texts = [each.text for each in examples]
            probabilities, abstentions = model.classify(texts)
            right = np.array(model.labels)[probabilities.argmax(axis=1)] == [each.label for each in examples]
            line = f"  {name} ({len(texts)}): first right {right.mean():.1%}, abstains {abstentions.mean():.1%}"
            if model.finder:
                documents, began = [tokenize(text, "pt") for text in texts], time.process_time()
                kept = [d.within(model.finder.find(text)) for text, d in zip(texts, documents, strict=True)]
                seconds = (time.process_time() - began) / len(texts)
                share = sum(len(d.words) for d in kept) / sum(len(d.words) for d in documents)
                line += f", keeps {share:.0%} of the words, {seconds * 1000:.2f} ms of CPU a text"
            print(line)


if __name__ == "__main__":
    main()
