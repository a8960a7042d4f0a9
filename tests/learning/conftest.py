"""A small office with three areas of its own, on which a real model trains in a moment."""

import random

import pytest

from classifier import starter
from petitions.intake.registration import Registrar, store
from petitions.learning import runs
from petitions.learning.models import Run
from petitions.learning.runs.execution import execute
from petitions.office.actors import OPERATOR
from petitions.office.models import Area
from petitions.records.models import Channel, Petition, State
from petitions.review import decisions
from petitions.review.labelling import Choice
from petitions.suggestions import scoring

OWN = {"HEA": "saude", "EDU": "escola", "ENV": "natureza"}


@pytest.fixture(autouse=True)
def quick_model(quick_training):
    pass


@pytest.fixture(scope="session")
def texts():
    """Area code -> some 400 short texts."""
    by_area = {}
    examples = [*starter.petitions(), *starter.harder_petitions(), *starter.topics()]
    for example in random.Random(0).sample(examples, len(examples)):
        by_area.setdefault(example.label, []).append(example.text)
    return by_area


@pytest.fixture
def own_rows(office, texts):
    """Create the office's own areas, and return (text, code) for them in turn."""
    Area.objects.bulk_create(Area(code=code, name=code.title()) for code in OWN.values())
    return [(texts[source][n], code) for n in range(120) for source, code in OWN.items()]


@pytest.fixture
def load_history(unit):
    def load(rows, *, reviewed=True, **fields):
        desk = Registrar()
        common = {"state": State.HISTORY, "channel": Channel.OTHER, "unit": unit, "imported_reviewed": reviewed}
        petitions = [Petition(text=text, imported_area_id=code, **common | fields) for text, code in rows]
        loaded = store(OPERATOR, [desk.complete(petition) for petition in petitions])
        Petition.objects.filter(state=State.HISTORY).update(screened=True, secret=False, secret_reason="")
        return loaded

    return load


@pytest.fixture
def perform(office):
    def run(kind=Run.Kind.TRAINING):
        ended = execute(runs.start(OPERATOR, kind, claimed=True))
        assert (ended.state, ended.error) == (Run.State.DONE, "")
        return ended.version

    return run


@pytest.fixture
def decide(prosecutor):
    def as_area(petition, code, by=prosecutor):
        petition.refresh_from_db()
        shown, choice = scoring.latest(petition), Choice(Area.objects.get(pk=code))
        decision = decisions.decide(by, petition.pk, petition.revision, choice, suggestion_id=shown and shown.pk)
        petition.refresh_from_db()
        return decision

    return as_area
