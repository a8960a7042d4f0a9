"""Reading a Portuguese petition's details: where it happened, the harmed person's age, and who wrote it."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from classifier.details.ages import find_age
from classifier.details.context import Context, Found
from classifier.details.gazetteer import Gazetteer
from classifier.details.petitioner import find_petitioner
from classifier.details.places import find_place

__all__ = ["Details", "Found", "Gazetteer", "named_places", "read_details"]

# Of a longer text, only this many characters at each end are read, which bounds a page's work.
REACH = 15_000


@dataclass(frozen=True)
class Details:
    municipality: Found[str] | None  # as the office lists it
    elsewhere: Found[str] | None  # the place of the facts, when the office does not list it
    age: Found[int] | None
    name: str | None
    contact: str | None

    def as_json(self) -> dict[str, Any]:
        return {
            "municipality": self.municipality and self.municipality.value,
            "age": self.age and self.age.value,
            "name": self.name,
            "contact": self.contact,
        }


def read_details(text: str, gazetteer: Gazetteer, today: date) -> Details:
    """`today` turns a date of birth into an age."""
    context = Context(text if len(text) <= 2 * REACH else f"{text[:REACH]}\n\n{text[-REACH:]}")
    age = find_age(context, today)
    place = find_place(context, gazetteer, age)
    is_listed = place is not None and place.value in gazetteer
    return Details(place if is_listed else None, None if is_listed else place, age, *find_petitioner(context))


def named_places(text: str, gazetteer: Gazetteer) -> set[str]:
    """Every municipality that the whole text names, for whatever reason, listed or not."""
    return {mention.name for mention in gazetteer.mentions(Context(text))}
