import pytest
from django.http import Http404

from petitions.groups import joining
from petitions.inbox import receiving
from petitions.lib.errors import Conflict, Refusal
from petitions.office.models import Area, AuditEntry, Role, Unit
from petitions.records import history
from petitions.records.closing import ClosingReason
from petitions.records.models import Outcome, Petition, State
from petitions.review import claims, decisions
from petitions.review.labelling import Choice
from petitions.review.models import Decision
from petitions.routing import restriction
from tests.groups.conftest import groups


def ids(*petitions):
    return {petition.pk for petition in petitions}


def states(*petitions):
    return [Petition.objects.get(pk=petition.pk).state for petition in petitions]


def test_one_decision_sends_all_to_one_unit_although_the_rules_would_draw(make_petition, rule, join):
    for number in range(6):
        rule(f"Consumidor {number}", area="CON")
    reports = [make_petition() for _ in range(6)]
    join(*reports, note="Só desta.")
    assert len({(each.state, each.area_id, each.destination) for each in reports}) == 1
    assert reports[0].state == State.FORWARDED
    assert groups() == [ids(*reports)]
    assert [each.notes.count() for each in reports] == [1, 0, 0, 0, 0, 0]


def test_each_member_keeps_its_secrecy_its_alert_and_its_own_undo(
    make_petition, rule, other_unit, receiver, prosecutor, join
):
    rule(other_unit)
    plain, secret, urgent = make_petition(), make_petition(secret=True), make_petition(urgent=True)
    join(plain, secret, urgent)
    assert [(each.secret, each.urgent) for each in (plain, secret, urgent)] == [(0, 0), (1, 0), (0, 1)]
    assert urgent.escalate_at and urgent.alerts.filter(user=receiver).exists()
    decisions.undo(prosecutor, secret.pk, secret.decisions.get().pk)
    assert states(plain, secret, urgent) == [State.FORWARDED, State.WAITING, State.FORWARDED]


@pytest.mark.parametrize(("area", "given"), [(None, "CON"), ("HEA", "HEA")])
def test_a_later_report_goes_to_the_unit_that_has_received_the_fact(
    make_petition, rule, other_unit, receiver, join, area, given
):
    rule(other_unit, area="CON")
    first, second, later = (make_petition() for _ in range(3))
    join(first, second)
    receiving.acknowledge(receiver, first.pk)
    other_unit.rules.update(unit=Unit.objects.create(name="Outra"))
    join(later, first, area=area)
    assert (later.area_id, later.destination) == (given, other_unit)
    assert groups() == [ids(first, second, later)]


def test_of_two_groups_the_first_decided_has_the_fact_and_an_undo_parts_them_again(
    make_petition, rule, prosecutor, join
):
    consumer, health = rule("Consumidor", area="CON"), rule("Saúde", area="HEA")
    a, b, c, d, later = (make_petition() for _ in range(5))
    join(c, d, area="HEA")
    join(a, b)
    done = join(later, a, c, area=None)
    assert (later.destination, a.destination) == (health, consumer)
    assert groups() == [ids(a, b, c, d, later)]
    joining.undo(prosecutor, later.pk, done.pk)
    assert groups() == [ids(a, b), ids(c, d)]
    assert states(later, a) == [State.WAITING, State.FORWARDED]


def test_a_closing_and_its_reason_apply_to_all_and_to_a_later_report(make_petition, join):
    first, second, later = (make_petition() for _ in range(3))
    join(first, second, area=None, choice=Choice(reason=ClosingReason.HANDLED))
    join(later, second, area=None)
    assert set(Decision.objects.values_list("outcome", "reason")) == {(Outcome.NOT_OURS, "handled")}
    assert states(first, second, later) == [State.CLOSED] * 3


def test_a_retry_changes_nothing_but_another_decision_is_a_conflict(make_petition, prosecutor):
    first, second = make_petition(), make_petition()
    request = prosecutor, first.pk, first.revision, {second.pk: second.revision}
    consumer, health = (Choice(Area.objects.get(pk=code)) for code in ("CON", "HEA"))
    assert joining.join(*request, consumer) == joining.join(*request, consumer)
    with pytest.raises(Conflict):
        joining.join(*request, health)
    assert Decision.objects.count() == 2


def test_what_changed_or_may_not_be_decided_is_left_out_and_the_rest_goes(
    make_petition, make_user, prosecutor, other_unit, decide
):
    colleague = make_user(Role.PROSECUTOR)
    first, good, claimed, decided, corrected, recused = (make_petition() for _ in range(6))
    blind, foreign = make_petition(blind=True), make_petition(by=make_user(Role.CLERK, units=[other_unit]))
    restriction.recuse(colleague, recused.pk)
    ticked = dict(Petition.objects.exclude(pk=first.pk).values_list("pk", "revision"))
    claims.claim(colleague, claimed)
    decide(decided, by=colleague)
    corrected.change(revision=corrected.revision + 1)
    done = joining.join(prosecutor, first.pk, first.revision, ticked, Choice(Area.objects.get(pk="CON")))
    assert (groups(), done.left_out) == ([ids(first, good)], 6)
    assert set(states(claimed, corrected, recused, blind, foreign)) == {State.WAITING}


def test_nothing_is_saved_if_no_ticked_report_can_join(make_petition, join):
    first = make_petition()
    with pytest.raises(Conflict):
        join(first, make_petition(blind=True))
    assert (states(first), groups()) == ([State.WAITING], [])


def test_a_destination_that_changed_under_the_page_is_not_followed(forwarded, make_petition, prosecutor):
    later, seen = make_petition(), {forwarded.pk: forwarded.revision}
    decisions.forward_by_hand(prosecutor, forwarded.pk, Unit.objects.create(name="Outra"), "Prevenção.")
    with pytest.raises(Conflict):
        joining.join(prosecutor, later.pk, later.revision, seen)


def test_a_returned_report_does_not_go_back_with_the_group(forwarded, make_petition, receiver, join):
    receiving.return_to_sender(receiver, forwarded.pk, "Não é nosso.")
    first, second = make_petition(), make_petition()
    assert join(first, second, forwarded, area="HEA").left_out == 1
    with pytest.raises(Refusal, match="devolveu"):
        join(forwarded, first, area=None)


def test_a_blind_petition_joins_only_once_it_is_decided(make_petition, rule, decide, join):
    consumer, _health = rule("Consumidor", area="CON"), rule("Saúde", area="HEA")
    first, second, blind = make_petition(), make_petition(), make_petition(blind=True)
    join(first, second)
    with pytest.raises(Refusal):
        join(blind, first)
    decide(blind, "HEA")
    join(blind, first, area=None)
    assert (blind.area_id, blind.destination) == ("HEA", consumer)


def test_undo_never_revokes_a_colleagues_blind_decision(make_petition, make_user, rule, prosecutor, decide, join):
    rule("Saúde", area="HEA")
    first, second, blind = make_petition(), make_petition(), make_petition(blind=True)
    colleague = make_user(Role.PROSECUTOR)
    decision = decide(blind, by=colleague)
    claims.release(colleague)
    done = join(first, second, blind)
    joining.undo(prosecutor, first.pk, done.pk)
    assert (done.left_out, states(blind)) == (1, [State.CONFIRMING])
    assert decisions.undoable(blind) == decision


def test_undo_takes_back_every_member_that_has_not_been_received(
    make_petition, rule, other_unit, receiver, prosecutor, join
):
    rule(other_unit)
    a, b, c, d = (make_petition() for _ in range(4))
    done = join(a, b, c, d)
    for each in (c, d):
        receiving.acknowledge(receiver, each.pk)
    assert joining.undo(prosecutor, a.pk, done.pk) == (a, 2)
    assert joining.undo(prosecutor, a.pk, done.pk) == (a, 0)
    assert states(a, b, c) == [State.WAITING, State.WAITING, State.RECEIVED]
    assert groups() == [ids(c, d)]


def test_only_its_author_undoes_a_joining_and_only_the_unit_takes_a_member_out(
    make_petition, make_user, receiver, join
):
    first, second = make_petition(), make_petition()
    done = join(first, second)
    with pytest.raises(Http404):
        joining.undo(make_user(Role.PROSECUTOR), first.pk, done.pk)
    with pytest.raises(Http404):
        joining.leave(receiver, first.pk)
    assert groups() == [ids(first, second)]


def test_a_member_leaves_with_its_decision_and_the_last_one_is_no_group(make_petition, prosecutor, join):
    a, b, c = (make_petition() for _ in range(3))
    join(a, b, c)
    for _twice in range(2):
        joining.leave(prosecutor, a.pk)
    assert (groups(), states(a)) == ([ids(b, c)], [State.VALIDATED])
    assert AuditEntry.objects.filter(action=joining.LEFT).count() == 1
    joining.leave(prosecutor, b.pk)
    assert groups() == []
    assert not history.events(a).filter(action__in=[joining.JOINED, joining.LEFT]).exists()
