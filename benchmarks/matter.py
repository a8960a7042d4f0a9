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
from classifier.matter import layouts
from classifier.recipe import Recipe
from classifier.training import train

# Model-written layouts. None is among the finder's examples, and nothing was tuned on those of layouts.txt.
DATA = Path(__file__).parent / "data"


def inside(path: Path, examples: list[Example], *styles: str) -> list[Example]:
    pairs = zip(cycle(layouts.read(path)), examples, strict=False)
    return [Example(layouts.fill(layout, [each.text], styles)[0], each.label) for layout, each in pairs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    corpora = parser.parse_args().corpora
    proposals, _ = read_examples(corpora / "participativo" / "test.jsonl")
    bare = [Example(each.text, MINISTRIES[each.label]) for each in proposals if each.label in MINISTRIES]
    sets = {
        "Real writing, bare": bare,
        "In wrappers.txt": inside(DATA / "wrappers.txt", bare),
        "In layouts.txt": inside(DATA / "layouts.txt", bare),
        **{f"In layouts.txt, {style}": inside(DATA / "layouts.txt", bare, style) for style in layouts.STYLES},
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
                began = time.process_time()
                kept = [model.finder.extract(text) for text in texts]
                seconds = (time.process_time() - began) / len(texts)
                share = len(" ".join(kept).split()) / len(" ".join(texts).split())
                line += f", keeps {share:.1%} of the words, {seconds * 1000:.2f} ms of CPU a text"
            print(line)


if __name__ == "__main__":
    main()
