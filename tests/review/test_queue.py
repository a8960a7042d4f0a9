from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
from django.db import connection
from django.utils import timezone

from petitions.lib.errors import Conflict
from petitions.office.models import Area, Role
from petitions.records.models import Petition, Priority, State
from petitions.review import decisions, queue
from petitions.review.labelling import Choice
from petitions.review.models import Decision
from petitions.screening import urgency


def days_ago(days):
    return timezone.now() - timedelta(days=days)


def health():
    return Choice(Area.objects.get(code="HEA"))


def at_once(work, people):
    start = Barrier(len(people))

    def run(person):
        start.wait()
        try:
            return work(person)
        except Conflict as conflict:
            return conflict
        finally:
            connection.close()

    with ThreadPoolExecutor(len(people)) as pool:
        return list(pool.map(run, people))


def test_order_is_urgent_then_due_then_priority_then_oldest(make_petition, prosecutor):
    newest = make_petition()
    oldest = make_petition(received=days_ago(10))
    over_60 = make_petition(priorities=[Priority.OVER_60])
    over_80 = make_petition(priorities=[Priority.OVER_80])
    overdue = make_petition(received=days_ago(40))
    urgent = make_petition(urgent=True)

    order = []
    while petition := queue.claim_next(prosecutor):
        order.append(petition)
        decisions.decide(prosecutor, petition.pk, petition.revision, health())

    assert order == [urgent, overdue, over_80, over_60, oldest, newest]


def test_a_claim_keeps_others_off_until_it_expires(make_petition, make_user, prosecutor):
    petition, colleague = make_petition(), make_user(Role.PROSECUTOR)
    assert queue.claim_next(prosecutor) == petition
    assert queue.claim_next(colleague) is None

    Petition.objects.update(claimed_until=days_ago(1))

    assert queue.claim_next(colleague) == petition
    with pytest.raises(Conflict, match=colleague.name):
        decisions.decide(prosecutor, petition.pk, petition.revision, health())


def test_a_skipped_petition_stays_in_the_queue_of_others(make_petition, make_user, prosecutor):
    first, second = make_petition(), make_petition()
    queue.skip(prosecutor, queue.claim_next(prosecutor).pk)

    assert queue.claim_next(prosecutor) == second
    assert queue.claim_next(make_user(Role.PROSECUTOR)) == first


def test_a_skipped_petition_comes_back_if_it_becomes_urgent(make_petition, clerk, prosecutor):
    petition = make_petition()
    queue.skip(prosecutor, petition.pk)

    urgency.raise_urgency(clerk, petition.pk)
    assert queue.claim_next(prosecutor) == petition

    queue.skip(prosecutor, petition.pk)
    assert queue.claim_next(prosecutor) is None


def test_a_repeated_decision_is_recorded_once(make_petition, prosecutor):
    petition = make_petition()
    first, again = (decisions.decide(prosecutor, petition.pk, petition.revision, health()) for _ in range(2))

    assert first == again
    assert Decision.objects.count() == 1


def test_undo_puts_the_petition_back_without_its_area(make_petition, prosecutor):
    petition = make_petition()
    decision = decisions.decide(prosecutor, petition.pk, petition.revision, health())

    petition = decisions.undo(prosecutor, petition.pk, decision.pk)

    assert (petition.state, petition.area, petition.claimed_by) == (State.WAITING, None, prosecutor)


@pytest.mark.django_db(transaction=True)
def test_simultaneous_claims_get_different_petitions(make_petition, make_user):
    petitions = [make_petition() for _ in range(6)]
    people = [make_user(Role.PROSECUTOR) for _ in range(8)]

    claimed = at_once(queue.claim_next, people)

    assert sorted(petition.pk for petition in claimed if petition) == [petition.pk for petition in petitions]


@pytest.mark.django_db(transaction=True)
def test_of_simultaneous_decisions_one_stands_and_the_rest_learn_whose(make_petition, make_user):
    petition, choice = make_petition(), health()
    people = [make_user(Role.PROSECUTOR) for _ in range(6)]

    results = at_once(lambda person: decisions.decide(person, petition.pk, petition.revision, choice), people)

    winner = Decision.objects.get().user
    refusals = [str(result) for result in results if isinstance(result, Conflict)]
    assert len(refusals) == 5
    assert all(winner.name in refusal for refusal in refusals)
