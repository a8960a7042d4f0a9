"""Time and memory to train the served blend on so many petitions, stage by stage.

python -m benchmarks.classifier_training 17740

The texts are pairs of starter examples, about as long as the paper's. They say nothing about accuracy.
"""

import argparse
import random
import resource
import sys
import time
from collections import defaultdict
from itertools import pairwise
from operator import sub

from classifier import encoder, starter
from classifier.data import Example
from classifier.recipe import Recipe
from classifier.training import train


def petitions(count: int) -> list[Example]:
    draw, by_label = random.Random(0), defaultdict(list)
    for example in starter.petitions():
        by_label[example.label].append(example.text)
    labels = draw.choices(list(by_label), k=count)
    return [Example(" ".join(draw.sample(by_label[label], 2)), label) for label in labels]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int)
    parser.add_argument("--epochs", type=int, help="fewer for the networks, to shorten a very large run")
    options = parser.parse_args()
    examples, pretrained = petitions(options.count), encoder.fetch()
    recipe = Recipe(options={"epochs": options.epochs} if options.epochs else {})
    print(f"{len(examples)} petitions of {sum(len(e.text.split()) for e in examples) / len(examples):.0f} words")
    began: dict[str, tuple[float, float]] = {}

    def note(stage: str, _: float) -> None:
        began.setdefault(stage, (time.perf_counter(), time.process_time()))

    train(examples, attributes=starter.attributes(), encoder=pretrained, progress=note, recipe=recipe)
    note("end", 1)
    spans = {stage: (stage, following) for stage, following in pairwise(began)} | {"in all": ("reading", "end")}
    for name, (first, last) in spans.items():
        print("{}: {:.0f} s, {:.0f} s of CPU".format(name, *map(sub, began[last], began[first], strict=True)))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"Peak memory: {peak:.0f} MB")


if __name__ == "__main__":
    main()
