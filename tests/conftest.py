"""An office with one unit and a person in each role, and ways to add to it."""

import itertools

import pytest
from django.contrib.auth.hashers import make_password
from django.test import Client
from hypothesis import settings as hypothesis_settings

from classifier import starter
from petitions.intake.registration import register
from petitions.office.models import Office, Role, Unit, User
from petitions.records import secrecy
from petitions.records.models import Channel, Petition
from petitions.records.search import similarity
from petitions.suggestions import scoring
from petitions.suggestions.models import ModelVersion, Serving, Suggestion
from tests import small_starter

pytest_plugins = [
    "tests.browser",
    "tests.fixtures.administration",
    "tests.fixtures.encoder",
    "tests.fixtures.files",
    "tests.fixtures.routing",
]

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
hypothesis_settings.load_profile("seeded")

PASSWORD = "uma senha bem comprida"
ACCOUNT = "O posto do bairro está sem o remédio de pressão há dois meses e ninguém sabe dizer quando chega."


def pass_screening(*petitions):
    """Mark these petitions, or all, as screened with nothing found, for tests not about the risk model."""
    rows = Petition.objects.filter(pk__in=[each.pk for each in petitions]) if petitions else Petition.objects.all()
    rows.update(screened=True)
    secrecy.release_screened(rows)
    for petition in petitions:
        petition.refresh_from_db(fields=["screened", "secret", "secret_reason", "updated"])


@pytest.fixture(autouse=True)
def forget_earlier_petitions():
    """SQLite gives out the same ids again in each test, and this cache goes by them."""
    similarity._cached_recent.cache_clear()


@pytest.fixture
def quick_training(settings, tmp_path, monkeypatch):
    """Runs train the linear model, on a small part of the starter."""
    settings.TRIAGEM_MODEL, settings.TRIAGEM_HOME = "linear", tmp_path
    monkeypatch.setattr(starter, "examples", small_starter.examples)


@pytest.fixture
def office(db):
    """The office as first created, except that nothing is drawn for blind review by chance."""
    Office.objects.update(blind_percent=0)
    return Office.get()


@pytest.fixture
def unit(office):
    return Unit.objects.earliest("pk")


@pytest.fixture
def other_unit(unit):
    return Unit.objects.create(name="2ª Promotoria de Justiça")


@pytest.fixture
def make_user(unit):
    numbers = itertools.count(1)

    def make(*roles, units=None, **fields):
        username = fields.pop("username", f"{'-'.join(roles) or 'staff'}{next(numbers)}")
        defaults = {"name": username.title(), "email": f"{username}@mp.example"}
        flags = {f"is_{role}": True for role in roles}
        user = User.objects.create(
            username=username, password=make_password(PASSWORD), **defaults | flags | fields
        )
        user.units.set([unit] if units is None else units)
        return user

    return make


@pytest.fixture
def clerk(make_user):
    return make_user(Role.CLERK)


@pytest.fixture
def prosecutor(make_user):
    return make_user(Role.PROSECUTOR)


@pytest.fixture
def manager(make_user):
    return make_user(Role.MANAGER)


@pytest.fixture
def administrator(make_user):
    return make_user(Role.ADMINISTRATOR)


@pytest.fixture
def client_for():
    def sign_in(user):
        client = Client()
        client.force_login(user)
        return client

    return sign_in


@pytest.fixture
def make_petition(clerk):
    """Register a petition through the real service. By default, screening has then found nothing in it."""

    def make(text=ACCOUNT, *, by=None, blind=False, screened=True, **fields):
        petition, _ = register(by or clerk, Petition(text=text, **{"channel": Channel.IN_PERSON} | fields))
        if screened:
            pass_screening(petition)
        if blind:
            petition.change(blind=True)
        return petition

    return make


@pytest.fixture
def give_suggestion(office):
    """Store a suggestion as a worker would, for tests that are not about the model. It marks the first word."""

    def give(petition, labels=("HEA", "ELD", "CON", "HUM", "CIV")):
        version = Serving.get().version or ModelVersion.objects.create(is_starter=True)
        Serving(pk=1, version=version).save()
        keywords = [{"start": 0, "end": len(petition.text.split()[0]), "weight": 1.0}]
        ranked = [
            {"label": label, "probability": 0.5**n, "keywords": keywords} for n, label in enumerate(labels, 1)
        ]
        Suggestion.objects.create(
            petition=petition,
            version=version,
            text_checksum=Suggestion.checksum(petition.text),
            prediction={"abstain": False, "suggestions": ranked},
        )
        petition.change(scored=True, suggested_area_id=None if petition.blind else labels[0])
        return scoring.latest(petition)

    return give
