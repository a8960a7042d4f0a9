"""Plant a secret, unscreened, covered or blind petition, and look for what it hides through every route."""

import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from petitions.api import tokens
from petitions.api.models import Scope
from petitions.office.models import AuditEntry, Role
from petitions.privacy import withholding
from petitions.records import history
from petitions.records.models import Identity, Petition, Reason
from tests.conftest import ACCOUNT
from tests.everywhere.site import KEY, request, urls

TEXT = f"{ACCOUNT} Xerimbabo: meu marido me bate."
PERSON = {"name": "Zuleica Tamandaré", "cpf": "529.982.247-25", "contact": "zt@exemplo.test"}
TRACES = ["xerimbabo", "tamandaré", "529.982", "zt@exemplo", "laudo-iml", "na casa da irmã"]
# Each finds the petition for someone who may read it, without itself being a trace.
PROBES = [
    ("get", {"format": "jsonl"}),
    ("get", {"q": "52998224725", "format": "csv"}),
    ("post", {"text": ACCOUNT, "cpf": "52998224725", "reason": "Curiosidade."}),
]
# Random tokens, and the feed's cursor, which moves with any change anywhere in the office.
CHANGING = re.compile(r'(csrfmiddlewaretoken" value=|X-CSRFToken": |name="draft" value=)"[^"]*"|"cursor":\d+')


@pytest.fixture
def plant_secret(plant, prosecutor):
    def plant_():
        petition = plant(TEXT, filename="laudo-iml.pdf", **PERSON)
        history.add_note(prosecutor, petition.pk, "Está abrigada na casa da irmã.")
        assert petition.secret
        return petition

    return plant_


@pytest.fixture
def tour(make_user, administrator, client_for):
    """Return a function that fetches all that a person with these roles gets from the pages and the API."""

    def prepare(roles, units, probes=PROBES):
        browser, account = (
            client_for(make_user(*roles, units=units)),
            make_user(*roles, units=units, is_system=True),
        )
        scopes = [scope for scope in Scope if account.has_role(*tokens.ROLES_FOR[scope])]
        api = Client(headers={"Authorization": f"Bearer {tokens.issue(administrator, account, 'SAJ', scopes)}"})
        routes = {name: url for name, url in urls().items() if name not in ("account_logout", "api:schema")}
        return lambda only="": {
            (name, method, number): request(api if name.startswith("api:") else browser, method, url, probe)
            for name, url in routes.items()
            for number, (method, probe) in enumerate(probes)
            if name.startswith(only)
        }

    return prepare


def differences(before, after):
    def lines(response):
        return {str(response.status_code), *CHANGING.sub("", response.body).splitlines()}

    return {key: changed for key in before if (changed := lines(before[key]) ^ lines(after[key]))}


def with_traces(responses, traces=TRACES):
    return {name for (name, *_), response in responses.items() if any(t in response.body.lower() for t in traces)}


@pytest.mark.once
def test_the_units_prosecutor_finds_the_traces_and_each_read_is_audited(plant_secret, tour, unit):
    plant_secret().change(urgent=True, urgent_reason=Reason.MODEL, urgent_passage=[len(ACCOUNT), len(TEXT)])
    earlier = AuditEntry.objects.filter(petition_id=KEY).count()

    responses = tour([Role.PROSECUTOR], [unit])()

    found = with_traces(responses)
    assert found >= {"petition", "queue", "export", "attachment", "reveal", "api:petition-list"}
    assert found >= {"registered", "petition_urgency"}
    assert with_traces({key: each for key, each in responses.items() if each.audit_entries == earlier}) == set()


@pytest.mark.parametrize("where", ["a prosecutor of another unit", "another clerk of the same unit"])
def test_an_outsider_gets_nothing_but_a_larger_total(where, plant_secret, tour, unit, other_unit):
    outsider = "prosecutor" in where
    visit = tour([Role.CLERK, Role.PROSECUTOR], [other_unit]) if outsider else tour([Role.CLERK], [unit])

    before = visit()
    plant_secret()
    changed = differences(before, visit())

    # Statistics count every petition in their totals, and show nothing else of this one.
    assert {key: lines for key, lines in changed.items() if not (outsider and key[0] == "statistics")} == {}
    counted = visit(only="statistics")
    received = timezone.now() - timedelta(days=40)
    Petition.objects.update(area="CON", municipality="Lapa", comarca="Lapa", channel="email", received=received)
    assert differences(counted, visit(only="statistics")) == {}


@pytest.mark.once
def test_an_unscreened_petition_is_closed_to_the_units_other_clerks(plant, tour, unit):
    visit = tour([Role.CLERK], [unit], PROBES[:1])

    before = visit()
    plant(screened=False, **PERSON)

    assert differences(before, visit()) == {}


@pytest.mark.once
@pytest.mark.parametrize("identity", [Identity.WITHHELD, Identity.ANONYMOUS])
def test_what_is_covered_shows_only_where_a_prosecutor_asks_for_it(identity, plant, tour, unit, clerk):
    text = f"Zuleica Brandalise, a Xerimbabo, CPF 529.982.\n247-25, da Rua das Acácias, 77, diz: {ACCOUNT}"
    evidence = {"urgent": True, "urgent_reason": Reason.MODEL, "urgent_passage": [0, len(text)]}
    petition = plant(text, filename="rg-brandalise.pdf", identity=identity, name="Zuleica")
    petition.change(**evidence)
    history.add_note(clerk, petition.pk, "Liguei para a Sra. Brandalise no 99876-5432, da portaria noturna.")
    withholding.cover(clerk, petition.pk, "portaria noturna")

    responses = tour([Role.CLERK, Role.PROSECUTOR], [unit], PROBES[::2])()

    traces = ["zuleica", "brandalise", "xerimbabo", "529.982", "acácias", "99876-", "portaria noturna"]
    # A data subject's request and an anonymous report's documents are for prosecutors, and audited.
    asked_for = {name for name in with_traces(responses, traces) if "request" not in name}
    files = set() if identity == Identity.WITHHELD else {"attachment", "api:attachment-detail"}
    assert asked_for == {"reveal", *files}


@pytest.mark.once
def test_overseeing_the_unit_gives_no_content(plant_secret, tour, unit):
    plant_secret()
    responses = tour([Role.MANAGER, Role.ADMINISTRATOR], [unit])()
    assert with_traces(responses) == set()
    # The audit trail names the protocol, which is how "who saw this?" is asked, and so is a release.
    assert with_traces(responses, [f"-{KEY:06d}"]) <= {"audit", "petition_readers", "release_stranded"}


@pytest.mark.once
def test_a_blind_reviewer_gets_the_same_whatever_the_model_and_the_clerk_said(
    plant, give_suggestion, tour, unit, time_machine
):
    time_machine.move_to(timezone.now(), tick=False)
    petition = plant(blind=True, clerk_area_id="HEA")
    probes = [("get", {"format": "jsonl"}), ("get", {"format": "csv", "area": "CON"})]
    visit = tour([Role.CLERK, Role.PROSECUTOR], [unit], probes)
    before = visit()

    # "Consumidor" has a rule, so a destination would show too.
    give_suggestion(petition, ["CON", "ENV", "LAB", "EDU", "FAM"])
    Petition.objects.update(clerk_area="CON")

    assert differences(before, visit()) == {}
