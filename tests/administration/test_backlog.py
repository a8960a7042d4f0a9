import uuid
from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied
from django.urls import reverse
from django.utils import timezone

from petitions.administration import backlog
from petitions.groups.models import Group, Membership
from petitions.imports import undoing
from petitions.inbox import receiving
from petitions.lib.errors import Conflict, Refusal
from petitions.office.actors import SYSTEM
from petitions.office.models import Area, AuditEntry, Role, Unit
from petitions.records import history
from petitions.records.models import Petition, Source, State
from petitions.reports.workload import workload
from petitions.review import claims, labelling
from petitions.routing import forwarding, restriction
from petitions.screening import alerts

LONG_AGO = timezone.now() - timedelta(days=40)


@pytest.fixture
def third(make_user):
    unit = Unit.objects.create(name="3ª Promotoria de Justiça")
    return unit, make_user(Role.PROSECUTOR, units=[unit])


@pytest.fixture
def reassign(manager, unit, other_unit, receiver):
    def order(*targets, source=unit, by=manager, key=None, **options):
        return backlog.reassign(by, key or uuid.uuid4(), source, targets or [other_unit], "Licença.", **options)

    return order


def holders(*petitions):
    return [Petition.objects.get(pk=each.pk).unit_to_act for each in petitions]


def test_what_waits_moves_with_its_clock_and_its_alert(
    make_petition, reassign, prosecutor, receiver, other_unit, decide
):
    urgent, secret, done = make_petition(urgent=True), make_petition(secret=True), make_petition()
    decide(done)
    claims.claim(prosecutor, secret)
    reassign()
    assert holders(urgent, secret, done) == [other_unit, other_unit, done.unit]
    moved = Petition.objects.get(pk=secret.pk)
    assert (moved.state, moved.due, moved.claimed_by) == (State.WAITING, secret.due, None)
    assert not alerts.unanswered(prosecutor).exists() and alerts.unanswered(receiver).get().petition == urgent
    assert history.events(moved).last().note.text == "Licença."
    assert AuditEntry.objects.filter(action=backlog.REASSIGNED).count() == 1


def test_what_is_on_its_way_is_sent_elsewhere_but_never_to_its_sender(
    forwarded, reassign, unit, other_unit, third
):
    reassign()  # the sender's backlog, which this petition has left
    reassign(unit, source=other_unit)
    reassign(third[0], source=other_unit, incoming=False)
    assert holders(forwarded) == [other_unit]
    reassign(unit, third[0], source=other_unit)
    assert list(receiving.incoming(third[1])) == [forwarded]


def test_it_never_goes_to_a_unit_that_returned_it(forwarded, reassign, receiver, unit):
    receiving.return_to_sender(receiver, forwarded.pk, "Não é nosso.")
    reassign()
    assert holders(forwarded) == [unit]


def test_only_the_overdue(make_petition, reassign, unit, other_unit):
    late, fresh = make_petition(received=LONG_AGO), make_petition()
    reassign(only_overdue=True)
    assert holders(late, fresh) == [other_unit, unit]


def test_the_same_form_moves_once(make_petition, reassign, unit, other_unit, third):
    first, key = make_petition(), uuid.uuid4()
    reassign(key=key)
    later = make_petition()
    reassign(key=key)
    assert holders(first, later) == [other_unit, unit]
    with pytest.raises(Conflict):
        reassign(third[0], key=key)


def test_a_worker_finishes_a_long_backlog_shared_by_draw(
    prosecutor, make_petition, reassign, unit, other_unit, monkeypatch
):
    monkeypatch.setattr(backlog, "BATCH", 10)
    petitions = [make_petition() for _ in range(24)]
    order = reassign(unit, other_unit)
    newer = make_petition()
    assert not order.finished and set(holders(*petitions[10:])) == {unit}
    for _batch in range(2):
        backlog.continue_reassignments()
    order.refresh_from_db()
    assert order.finished and set(holders(*petitions)) == {unit, other_unit} and holders(newer) == [unit]


def test_the_reports_of_one_fact_are_drawn_together(make_petition, reassign, other_unit, third):
    group, reports = Group.objects.create(), [make_petition() for _ in range(8)]
    Membership.objects.bulk_create(Membership(petition=each, group=group) for each in reports)
    reassign(other_unit, third[0])
    assert set(holders(*reports)) in ({other_unit}, {third[0]})


def test_recusal_and_restriction_hold(
    make_petition, reassign, prosecutor, receiver, clerk, make_user, unit, other_unit
):
    recused, complaint = make_petition(), make_petition()
    receiver.units.add(unit)
    restriction.recuse(type(receiver).objects.get(pk=receiver.pk), recused.pk)
    restriction.mark(prosecutor, complaint.pk, make_user(Role.CLERK))
    reassign()
    assert holders(recused, complaint) == [unit, unit]


def test_a_manager_cannot_bring_secret_petitions_within_their_own_reach(
    make_petition, reassign, make_user, other_unit
):
    both = make_user(Role.MANAGER, Role.PROSECUTOR, units=[other_unit])
    plain, _secret = make_petition(), make_petition(secret=True)
    reassign(by=both)
    assert list(Petition.objects.visible_to(both)) == [plain]


def test_it_needs_a_manager_and_someone_to_take_them(reassign, prosecutor, unit):
    with pytest.raises(PermissionDenied):
        reassign(by=prosecutor)
    for target in (unit, Unit.objects.create(name="Vaga"), Unit.objects.create(name="Procon", outside=True)):
        with pytest.raises(Refusal):
            reassign(target)


def test_undo_brings_back_only_what_nobody_has_touched(
    make_petition, reassign, manager, receiver, decide, unit, other_unit
):
    untouched, decided, theirs = make_petition(), make_petition(), make_petition(by=receiver)
    order = reassign()
    decide(decided, by=receiver)
    assert backlog.undo(manager, order.pk) == backlog.undo(manager, order.pk)
    assert holders(untouched, decided, theirs) == [unit, other_unit, other_unit]


def test_moving_an_imported_petition_does_not_keep_it_when_the_import_is_undone(
    run_import, reassign, rule, unit, other_unit, third, receiver
):
    rule(other_unit, area="HEA")
    batch = run_import([{"text": f"Falta remédio {n}."} for n in range(3)], "--live", "--unit", unit.name)
    forwarded, _waiting, worked_on = Petition.objects.order_by("pk")
    labelling.record(SYSTEM, forwarded, labelling.Choice(Area.objects.get(pk="HEA")), Source.AUTOMATIC)
    forwarding.dispatch(SYSTEM, forwarded)
    assert (reassign(third[0], source=other_unit).moves.count(), reassign().moves.count()) == (1, 2)
    history.add_note(receiver, worked_on.pk, "Ligar amanhã.")
    undoing.undo(batch)
    assert list(Petition.objects.all()) == [worked_on]


def test_the_home_page_counts_by_unit_and_pools_the_secret(
    forwarded, make_petition, manager, client_for, receiver, third
):
    make_petition(urgent=True), make_petition(received=LONG_AGO)
    hidden = make_petition(by=third[1], secret=True, urgent=True)
    found = workload(manager)
    assert [(unit, +counts) for unit, counts in found.units] == [
        (forwarded.unit, {"n_open": 2, "n_urgent": 1, "n_unanswered": 1, "n_overdue": 1}),
        (forwarded.destination, {"n_open": 1, "n_unreceived": 1}),
    ]
    assert found.secret == {"n_open": 1, "n_urgent": 1, "n_unanswered": 1} and found.total["n_open"] == 4
    page = client_for(manager).get("/").text
    assert forwarded.destination.name in page and hidden.unit.name not in page and forwarded.protocol not in page
    assert 'id="workload"' not in client_for(receiver).get("/").text


def test_the_page_reports_what_moved_without_the_secret(
    make_petition, manager, client_for, receiver, unit, other_unit
):
    make_petition(), make_petition(secret=True)
    form = {"key": uuid.uuid4(), "source": unit.pk, "targets": [other_unit.pk], "held": "on", "reason": "Licença."}
    page = client_for(manager).post(reverse("reassign"), form, follow=True)
    assert "1 movido" in page.text and Petition.objects.filter(unit=other_unit).count() == 2
