"""What a new installation learns from: the 18 areas, with model-written and model-labelled examples."""

import json
from pathlib import Path
from typing import Any

from classifier.attributes import read_attributes
from classifier.data import Attributes, Example, Kind

FOLDER = Path(__file__).parent
ATTRIBUTE_TABLES = ("areas", "cail")


def areas() -> list[dict[str, str]]:
    """Each area's code, Portuguese name and description."""
    return json.loads((FOLDER / "areas.json").read_text(encoding="utf-8"))


def descriptions() -> dict[str, str]:
    """The areas as `train` takes them."""
    return {area["code"]: f"{area['name']}. {area['description']}" for area in areas()}


def examples() -> list[Example]:
    return [*petitions(), *harder_petitions(), *long_petitions(), *topics()]


def petitions() -> list[Example]:
    return [
        Example(row["text"], row["label"], kind=Kind.INVENTED) for area in areas() for row in _rows(area["code"])
    ]


def harder_petitions() -> list[Example]:
    """Petitions that lack their area's usual words, mention another's in passing, or are on a rare subject."""
    return _lines_by_area("harder")


def long_petitions() -> list[Example]:
    """Accounts and collective demands of the length that offices receive."""
    return _lines_by_area("long")


def topics() -> list[Example]:
    """Lines of the lay and legal words for each area's usual subjects, to cover what no petition mentions."""
    return _lines_by_area("topics", Kind.TOPIC)


def nothing_to_classify(language: str = "pt") -> list[str]:
    """Greetings, "vide anexo" and the like, on which a model should abstain."""
    if language == "pt":
        return [row["text"] for row in _rows("nothing")]
    return _lines(FOLDER / "nothing" / f"{language}.txt")


def attributes(table: str = "areas") -> Attributes:
    """MFMI's model-labelled attributes, of the 18 areas or of CAIL2018's criminal charges."""
    return read_attributes(FOLDER / "attributes" / f"{table}.csv")


def _lines_by_area(folder: str, kind: Kind = Kind.INVENTED) -> list[Example]:
    codes = [area["code"] for area in areas()]
    return [Example(line, code, kind=kind) for code in codes for line in _lines(FOLDER / folder / f"{code}.txt")]


def _rows(name: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in _lines(FOLDER / "examples" / f"{name}.jsonl")]


def _lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").splitlines()
