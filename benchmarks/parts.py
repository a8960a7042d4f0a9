"""How often several matters are noticed, rightly and wrongly: python -m benchmarks.parts CORPORA MODEL

The thresholds were chosen with --development, on other texts than those measured without it.
"""

import argparse
import re
import time
from pathlib import Path

from benchmarks.starter import MINISTRIES
from classifier.files import read_examples
from classifier.model import Classifier
from classifier.parts import find_parts

DATA = Path(__file__).parent / "data" / "parts"
DEVELOPMENT_ROWS, HELD_OUT_ROWS = slice(600), slice(2000, 3000)  # of participativo's training rows
JOINED = 150
_MARK = re.compile(r"\[([A-Z]{3})\] ")

type Case = tuple[str, list[str]]  # a text, and the area of each of its matters


def written(path: Path) -> list[Case]:
    lines = [line for line in path.read_text(encoding="utf-8").splitlines() if not line.startswith("#")]
    return [(_MARK.sub("", line).replace("¶", "\n"), _MARK.findall(line)) for line in lines]


def sets(corpora: Path, *, development: bool) -> dict[str, list[Case]]:
    own = written(DATA / ("development.txt" if development else "held-out.txt"))
    rows = read_examples(corpora / "participativo" / "train.jsonl")[0]
    rows = rows[DEVELOPMENT_ROWS if development else HELD_OUT_ROWS]
    known = [(row.text, MINISTRIES[row.label]) for row in rows if row.label in MINISTRIES]
    pairs = zip(known[::2], known[1::2], strict=False)
    return {
        "Model-written, several matters": [case for case in own if len(case[1]) > 1],
        "Model-written, one matter with consequences": [case for case in own if len(case[1]) == 1],
        "Real proposals, two joined": [(f"{a} {b}", [x, y]) for (a, x), (b, y) in pairs if x != y][:JOINED],
        "Real proposals, single": [(row.text, [row.label]) for row in rows],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("model", type=Path, help="a folder that `classifier train` wrote")
    parser.add_argument("--development", action="store_true")
    options = parser.parse_args()
    model = Classifier.load(options.model)
    assert model.finder is not None
    for name, cases in sets(options.corpora, development=options.development).items():
        began = time.process_time()
        found = [[part.label for part in find_parts(model, text, model.finder.find(text))] for text, _ in cases]
        milliseconds = 1000 * (time.process_time() - began) / len(cases)
        noticed = sum(map(bool, found))
        exact = sum(labels == truth for labels, (_, truth) in zip(found, cases, strict=True))
        print(
            f"{name}: {noticed} of {len(cases)} noticed ({noticed / len(cases):.1%}), "
            f"{exact} with exactly the right areas, {milliseconds:.0f} ms of CPU a text"
        )


if __name__ == "__main__":
    main()
