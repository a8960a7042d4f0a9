from datetime import UTC, date, datetime, timedelta

import pytest
from django.http import Http404
from django.utils import timezone

from petitions.lib.errors import Refusal
from petitions.office.models import Office
from petitions.records.models import Outcome
from petitions.review import decisions
from petitions.review.labelling import Choice
from petitions.routing import deadlines


def test_the_clock_starts_on_the_local_day_of_receipt(make_petition):
    late_on_the_first = datetime(2024, 3, 2, 1, 30, tzinfo=UTC)
    assert make_petition(received=late_on_the_first).due == date(2024, 3, 31)


def test_the_office_sets_the_clock(make_petition):
    Office.objects.update(deadline_days=10)
    assert make_petition(received=timezone.now() - timedelta(days=12)).days_left == -2


def test_it_is_extended_once(make_petition, prosecutor):
    petition = make_petition()
    deadlines.extend(prosecutor, petition.pk, 90, "Aguarda laudo.")
    with pytest.raises(Refusal, match="uma vez"):
        deadlines.extend(prosecutor, petition.pk, 1, "De novo.")
    petition.refresh_from_db()
    assert petition.days_left == 120


@pytest.mark.parametrize(("days", "reason"), [(0, "Laudo."), (91, "Laudo."), (30, " ")])
def test_an_extension_needs_a_reason_and_a_length_within_the_limit(make_petition, prosecutor, days, reason):
    petition = make_petition()
    with pytest.raises(Refusal):
        deadlines.extend(prosecutor, petition.pk, days, reason)
    petition.refresh_from_db()
    assert (petition.days_left, petition.extended) == (30, False)


def test_only_the_owner_extends(forwarded, receiver):
    with pytest.raises(Http404):
        deadlines.extend(receiver, forwarded.pk, 10, "Laudo.")


def test_a_way_out_stops_the_clock_and_undo_resumes_it(make_petition, prosecutor):
    petition = make_petition(received=timezone.now() - timedelta(days=5))
    decision = decisions.decide(prosecutor, petition.pk, petition.revision, Choice(outcome=Outcome.GUIDANCE))
    with pytest.raises(Refusal):
        deadlines.extend(prosecutor, petition.pk, 10, "Laudo.")
    assert decisions.undo(prosecutor, petition.pk, decision.pk).days_left == 25
