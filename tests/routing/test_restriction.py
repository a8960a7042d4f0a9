"""Recusal, and complaints about staff."""

import uuid
from datetime import timedelta

import pytest
from django.http import Http404
from django.urls import reverse
from django.utils import timezone

from petitions.accounts import staff
from petitions.inbox import digest, receiving
from petitions.intake import additions, amendment, registration
from petitions.lib.errors import Conflict, Refusal
from petitions.office.actors import CITIZEN, OPERATOR
from petitions.office.models import Area, Role, Shift, Unit, User
from petitions.records import exclusions, history
from petitions.records.models import Addition, Channel, Petition, Reason, RestrictedRoute, State
from petitions.review import decisions, queue
from petitions.review.labelling import Choice
from petitions.routing import restriction, tasks
from petitions.routing.models import Rule
from petitions.screening import alerts
from tests.conftest import ACCOUNT

COMPLAINT = "A promotora Helena Bittencourt arquivou o meu caso em troca de um terreno, e todos sabem disso."


@pytest.fixture
def helena(make_user):
    return make_user(Role.PROSECUTOR, name="Helena Bittencourt")


@pytest.fixture
def inspector(make_user):
    unit = Unit.objects.create(name="Corregedoria")
    RestrictedRoute.objects.create(pk=1, unit=unit)
    return make_user(Role.PROSECUTOR, units=[unit])


def sees(user, petition):
    return Petition.objects.visible_to(user).contains(petition)


def fresh(petition):
    return Petition.objects.get(pk=petition.pk)


def decide(user, petition, code="HEA"):
    decisions.decide(user, petition.pk, fresh(petition).revision, Choice(Area.objects.get(pk=code)))
    return fresh(petition)


def test_a_complaint_goes_secret_to_the_chosen_unit_and_stays_there(helena, inspector, make_petition, unit):
    Rule.objects.create(unit=unit)
    petition = make_petition(COMPLAINT)
    assert (petition.secret, petition.secret_reason) == (True, Reason.STAFF)
    assert queue.claim_next(helena) is None
    assert queue.claim_next(inspector) == petition
    decided = decide(inspector, petition)
    assert (decided.state, decided.unit_id) == (State.VALIDATED, inspector.unit_ids[0])
    with pytest.raises(Refusal, match="Nenhum promotor"):
        decisions.forward_by_hand(inspector, petition.pk, unit, "É de lá.")


def test_it_is_hidden_from_that_person_on_every_page(make_user, prosecutor, make_petition, client_for):
    named = make_user(*Role, name="Helena Bittencourt")
    petition = make_petition(COMPLAINT, name="José Queixoso", urgent=True)
    prosecutor_sees = client_for(prosecutor).get(reverse("petitions")).text
    assert petition.protocol in prosecutor_sees
    Petition.objects.update(secret=False, due=timezone.localdate() - timedelta(days=1))  # as if lifted

    client, number = client_for(named), petition.protocol
    for name in ("home", "queue", "inbox", "petitions", "audit", "restrictions_to_check", "restricted_route"):
        assert number not in client.get(reverse(name)).text, name
    for url in (f"{reverse('petitions')}?q=terreno", f"{reverse('lookup')}?q=José+Queixoso"):
        assert number not in client.get(url).text, url
    assert client.get(reverse("lookup"), {"q": number}).context["found"] == []
    assert client.get(reverse("readers_find"), {"protocol": number}).url == reverse("audit")
    assert "Restringiu" not in client.get(reverse("audit")).text.split("<tbody>")[-1]
    for name in ("petition", "review", "similar", "petition_readers", "exclusions", "registered"):
        assert client.get(reverse(name, args=[petition.pk])).status_code == 404, name
    for name, data in {"decide": {"revision": 0, "area": "HEA"}, "release_stranded": {"reason": "x"}}.items():
        assert client.post(reverse(name, args=[petition.pk]), data).status_code == 404, name
    assert not Petition.objects.countable_by(named).exists()
    assert digest.counts_for(named) == {}
    assert not alerts.unanswered(named).exists()


def test_an_alert_never_reaches_the_person_named_even_on_duty(helena, inspector, make_petition):
    now = timezone.now()
    Shift.objects.create(user=helena, starts=now - timedelta(hours=1), ends=now + timedelta(hours=1))
    petition = make_petition(COMPLAINT, urgent=True)
    Petition.objects.update(escalate_at=now)
    alerts.escalate_alerts()
    assert {alert.user for alert in petition.alerts.all()} == {inspector}


def test_marking_takes_the_claim_and_the_alert_from_that_person(helena, prosecutor, clerk, make_petition):
    petition = make_petition(urgent=True)
    assert queue.claim_next(helena) == petition
    alerts.answer(helena, petition.pk)
    for _twice in range(2):
        restriction.mark(clerk, petition.pk, helena)
    assert not sees(helena, petition)
    assert not petition.alerts.filter(user=helena).exists()
    assert alerts.unanswered(prosecutor).count() == 1
    assert queue.claim_next(prosecutor) == petition


@pytest.mark.parametrize("way", ["correction", "addition", "import"])
def test_any_way_of_naming_restricts(way, helena, inspector, clerk, make_petition, unit):
    if way == "import":
        new = Petition(text=COMPLAINT, channel=Channel.OTHER, unit=unit)
        (petition,) = registration.store(OPERATOR, [registration.Registrar().complete(new)])
    elif way == "correction":
        petition = amendment.amend(clerk, make_petition().pk, 0, text=COMPLAINT)
    else:
        additions.add(CITIZEN, petition := make_petition(), Addition.Kind.REPLY, COMPLAINT)
    assert not sees(helena, petition)
    assert list(queue.waiting_for(inspector)) == [petition]


def test_the_counter_marks_it_before_anyone_is_alerted(helena, inspector, clerk, client_for):
    form = {"text": ACCOUNT, "channel": "phone", "urgent": "on", "about": helena.pk, "draft": uuid.uuid4()}
    for _twice in range(2):
        client_for(clerk).post(reverse("intake"), form)
    petition = Petition.objects.get()
    assert not sees(helena, petition)
    (alerted,) = history.events(petition).filter(action=alerts.ALERTED)
    assert alerted.details["people"] == [inspector.name]


def test_an_export_leaves_it_out(helena, prosecutor, make_petition, client_for):
    make_petition(COMPLAINT)
    for user in (prosecutor, helena):
        exported = client_for(user).get(reverse("export"), {"format": "csv"})
        assert (b"terreno" in b"".join(exported.streaming_content)) == (user == prosecutor)


def test_one_on_its_way_is_called_back(helena, inspector, make_user, make_petition, other_unit):
    receiver = make_user(Role.PROSECUTOR, units=[other_unit])
    Rule.objects.create(unit=other_unit)
    petition = decide(helena, make_petition())
    additions.add(CITIZEN, petition, Addition.Kind.INFORMATION, COMPLAINT)
    assert not receiving.incoming(receiver).exists()
    assert queue.claim_next(inspector) == petition


def test_one_that_had_left_triage_is_brought_to_attention(helena, inspector, make_petition, client_for):
    petition = decide(helena, make_petition())
    additions.add(CITIZEN, petition, Addition.Kind.APPEAL, COMPLAINT)
    client = client_for(inspector)
    assert petition.protocol in client.get(reverse("restrictions_to_check")).text
    client.post(reverse("uphold", args=[petition.pk]))
    assert not restriction.to_check(inspector).exists()
    assert not sees(helena, petition)


def test_a_release_undoes_the_route_and_the_secrecy(helena, inspector, clerk, make_petition, client_for, unit):
    petition = make_petition(f"{COMPLAINT} {ACCOUNT}")
    url, form = reverse("release", args=[petition.pk]), {"people": helena.pk, "reason": "Homônima."}
    assert client_for(helena).post(url, form).status_code == 404
    assert client_for(clerk).post(url, form).status_code == 403
    assert "em troca de um terreno" in client_for(inspector).get(reverse("exclusions", args=[petition.pk])).text
    for _twice in range(2):
        assert client_for(inspector).post(url, form).url == reverse("home")
    petition = fresh(petition)
    assert (petition.unit, petition.secret, sees(helena, petition)) == (unit, False, True)

    petition = amendment.amend(clerk, petition.pk, petition.revision, text=f"{petition.text} Obrigado.")
    tasks.check_new_names()
    assert sees(helena, petition)
    amendment.amend(clerk, petition.pk, petition.revision, text=f"{petition.text} Helena Bittencourt me ameaçou.")
    assert not sees(helena, petition)


@pytest.mark.parametrize("fields", [{"secret": True}, {"clerk_area_id": "DOM"}, {"screened": False}])
def test_a_release_keeps_any_other_secrecy(fields, helena, inspector, make_petition):
    petition = make_petition(COMPLAINT, **fields)
    restriction.release(inspector, petition.pk, [helena.pk], "Homônima.")
    assert fresh(petition).secret


def test_releasing_one_of_two_keeps_the_route(helena, inspector, make_user, make_petition):
    other = make_user(Role.PROSECUTOR, name="Otávio Quaresma")
    petition = make_petition(f"{COMPLAINT} Otávio Quaresma viu.")
    restriction.release(inspector, petition.pk, [other.pk], "É só testemunha.")
    assert exclusions.excluded_ids(petition) == {helena.pk}
    assert fresh(petition).secret
    assert queue.claim_next(inspector) == petition


def test_a_complaint_about_the_chosen_unit_goes_elsewhere(inspector, prosecutor, make_petition):
    User.objects.filter(pk=inspector.pk).update(name="Helena Bittencourt")
    assert queue.waiting_for(prosecutor).contains(make_petition(COMPLAINT))


def test_with_no_other_prosecutor_it_waits_for_one(helena, administrator, make_user, make_petition, other_unit):
    petition = make_petition(COMPLAINT)
    assert not sees(helena, petition)
    assert restriction.stranded(administrator) == [petition]
    newcomer = make_user(Role.PROSECUTOR, units=[other_unit])
    with pytest.raises(Conflict):
        restriction.release_stranded(administrator, petition.pk, "Homônima.")
    tasks.rehome_petitions()
    assert queue.claim_next(newcomer) == petition


def test_an_administrator_may_release_what_nobody_can_decide(helena, administrator, make_petition, client_for):
    petition, client = make_petition(COMPLAINT), client_for(administrator)
    page = client.get(reverse("restricted_route")).text
    assert petition.protocol in page
    assert "terreno" not in page
    client.post(reverse("release_stranded", args=[petition.pk]), {"reason": "A cidadã disse ser homônima."})
    assert queue.claim_next(helena) == petition


def test_the_chosen_unit_needs_a_prosecutor(administrator, prosecutor, client_for, unit, other_unit):
    client = client_for(administrator)
    assert client.post(reverse("restricted_route"), {"unit": other_unit.pk}).status_code == 200
    assert client.post(reverse("restricted_route"), {"unit": unit.pk}).status_code == 302
    assert RestrictedRoute.get().unit == unit


def test_someone_who_joins_later_is_looked_for(prosecutor, administrator, make_petition, unit):
    petition, added_to = make_petition(COMPLAINT), make_petition()
    additions.add(CITIZEN, added_to, Addition.Kind.REPLY, COMPLAINT)
    tasks.check_new_names()
    newcomer = staff.create(administrator, username="h", name="Helena Bittencourt", is_clerk=True, units=[unit])
    tasks.check_new_names()
    assert exclusions.excluded_ids(petition) == exclusions.excluded_ids(added_to) == {newcomer.pk}


def test_a_clerk_who_is_named_still_prints_the_receipt(make_user, prosecutor, make_petition):
    clerk = make_user(Role.CLERK, name="Helena Bittencourt")
    petition = make_petition(COMPLAINT, by=clerk)
    assert not sees(clerk, petition)
    assert Petition.objects.receipt_for(clerk).contains(petition)
    Petition.objects.update(created=timezone.now() - timedelta(hours=1))
    assert not Petition.objects.receipt_for(clerk).exists()


def test_a_recusal_leaves_it_with_a_colleague_and_not_secret(helena, prosecutor, make_petition, client_for):
    petition = make_petition()
    queue.claim_next(helena)
    for _twice in range(2):
        assert client_for(helena).post(reverse("recuse", args=[petition.pk]) + "?fila").url == reverse("queue")
    assert not sees(helena, petition)
    assert not fresh(petition).secret
    assert queue.claim_next(prosecutor) == petition
    with pytest.raises(Http404):
        restriction.release(helena, petition.pk, [helena.pk], "Engano.")
    restriction.release(prosecutor, petition.pk, [helena.pk], "Engano.")
    assert sees(helena, petition)


def test_a_lone_prosecutors_recusal_goes_to_the_substitute_and_never_back(
    helena, inspector, make_user, make_petition, unit, other_unit
):
    helena.substitute = make_user(Role.PROSECUTOR, units=[other_unit])
    helena.save()
    Rule.objects.create(unit=unit)
    petition = make_petition()
    restriction.recuse(helena, petition.pk)
    decided = decide(helena.substitute, petition)
    assert (decided.state, decided.unit) == (State.VALIDATED, other_unit)


def test_a_lone_receivers_recusal_sends_it_back(prosecutor, make_user, make_petition, other_unit):
    receiver = make_user(Role.PROSECUTOR, units=[other_unit])
    Rule.objects.create(unit=other_unit)
    petition = decide(prosecutor, make_petition())
    restriction.recuse(receiver, petition.pk)
    assert queue.claim_next(prosecutor) == petition


def test_the_last_prosecutor_cannot_recuse(helena, make_petition):
    petition = make_petition()
    with pytest.raises(Refusal):
        restriction.recuse(helena, petition.pk)
    assert sees(helena, petition)


def test_it_moves_when_the_remaining_colleague_goes_on_leave(helena, prosecutor, inspector, make_petition):
    petition = make_petition()
    restriction.recuse(helena, petition.pk)
    User.objects.filter(pk=prosecutor.pk).update(absent_until=timezone.localdate(), substitute=helena)
    tasks.rehome_petitions()
    assert queue.claim_next(inspector) == petition
