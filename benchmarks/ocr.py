"""How many words of a scanned or photographed page are read, and how fast: python -m benchmarks.ocr

The pages are drawn here, from the starter's model-written petitions. A word counts if it comes out in its place
with the same letters and accents.
"""

import argparse
import re
import statistics
import time
from difflib import SequenceMatcher
from itertools import accumulate
from pathlib import Path

from django.conf import settings

import classifier
from petitions.demo import paper
from petitions.documents import ocr, pictures

FACES = [("STIXGeneral", 12), ("DejaVuSans", 10), ("DejaVuSerif", 11), ("STIXGeneralItalic", 12)]
WORDS = [250, 450]  # a letter, and a full page
CONDITIONS = {
    "Sideways scan": lambda page, number: paper.scanned(page, [90, 270, 270, 90][number % 4], number),
    "Shaded, tilted photo": paper.photographed,
}


def words_in(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def letter(path: Path, words: int) -> str:
    paragraphs = path.read_text().splitlines()
    totals = accumulate(len(paragraph.split()) for paragraph in paragraphs)
    return "\n".join(each for each, total in zip(paragraphs, totals, strict=True) if total <= words + 40)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=4, help="for each row")
    count = parser.parse_args().pages
    settings.configure()
    sources = sorted((Path(classifier.__file__).parent / "starter" / "long").glob("*.txt"))
    ocr.read(paper.printed("Carrega os modelos.").convert("RGB"))

    print("| Page | Words a page | Read | Worst page | Seconds a page | Of CPU |\n|---|---|---|---|---|---|")
    for name, condition in CONDITIONS.items():
        for length in WORDS:
            rows = []
            for number in range(count):
                text = letter(sources[(number + length) % len(sources)], length)
                data = paper.saved("JPEG", condition(paper.printed(text, *FACES[number % len(FACES)]), number))
                began, began_cpu = time.perf_counter(), time.process_time()
                found = ocr.read(pictures.page(data))
                seconds, cpu = time.perf_counter() - began, time.process_time() - began_cpu
                matcher = SequenceMatcher(None, expected := words_in(text), words_in(found), autojunk=False)
                right = sum(block.size for block in matcher.get_matching_blocks())
                rows.append((len(expected), right / len(expected), seconds, cpu))
            words, share, seconds, cpu = map(statistics.mean, zip(*rows, strict=True))
            worst = min(row[1] for row in rows)
            print(f"| {name} | {words:.0f} | {share:.1%} | {worst:.1%} | {seconds:.1f} | {cpu:.1f} |", flush=True)


if __name__ == "__main__":
    main()
