from datetime import UTC, date, datetime, timedelta

import pytest
from django.http import Http404
from django.urls import reverse
from django.utils import timezone

from petitions.lib.errors import Refusal
from petitions.office.models import Office
from petitions.records import deadlines
from petitions.records.models import Outcome
from petitions.review import decisions
from petitions.review.labelling import Choice


def in_days(days):
    return timezone.localdate() + timedelta(days)


def test_the_clock_starts_on_the_local_day_of_receipt(make_petition):
    late_on_the_first = datetime(2024, 3, 2, 1, 30, tzinfo=UTC)
    assert make_petition(received=late_on_the_first).due == date(2024, 3, 31)


def test_the_office_sets_the_clock(make_petition):
    Office.objects.update(deadline_days=10)
    assert make_petition(received=timezone.now() - timedelta(days=12)).days_left == -2


def test_it_is_extended_once(make_petition, prosecutor):
    petition = make_petition()
    for _ in range(2):
        deadlines.extend(prosecutor, petition.pk, in_days(120), "Aguarda laudo.")
    with pytest.raises(Refusal, match="uma vez"):
        deadlines.extend(prosecutor, petition.pk, in_days(121), "De novo.")
    petition.refresh_from_db()
    assert petition.days_left == 120


@pytest.mark.parametrize(("days", "reason"), [(0, "Laudo."), (91, "Laudo."), (30, " ")])
def test_an_extension_needs_a_reason_and_a_length_within_the_limit(make_petition, prosecutor, days, reason):
    petition = make_petition()
    with pytest.raises(Refusal):
        deadlines.extend(prosecutor, petition.pk, in_days(30 + days), reason)
    petition.refresh_from_db()
    assert (petition.days_left, petition.extended) == (30, False)


def test_an_extension_never_leaves_the_petition_overdue(make_petition, prosecutor, client_for):
    petition = make_petition(received=timezone.now() - timedelta(days=50))
    page = client_for(prosecutor).get(petition.get_absolute_url()).text
    assert f'min="{in_days(0)}" max="{in_days(70)}"' in page and f"a {in_days(70):%d/%m/%Y}" in page
    with pytest.raises(Refusal):
        deadlines.extend(prosecutor, petition.pk, in_days(-1), "Laudo.")
    client_for(prosecutor).post(
        reverse("act", args=[petition.pk, "extend"]), {"until": in_days(0), "reason": "Laudo."}
    )
    petition.refresh_from_db()
    assert petition.days_left == 0


def test_an_extension_that_could_not_reach_today_is_not_spent(make_petition, prosecutor, client_for):
    petition = make_petition(received=timezone.now() - timedelta(days=121))
    assert 'id="extend"' not in client_for(prosecutor).get(petition.get_absolute_url()).text
    with pytest.raises(Refusal, match="mais longa"):
        deadlines.extend(prosecutor, petition.pk, in_days(-1), "Laudo.")


def test_only_the_owner_extends(forwarded, receiver):
    with pytest.raises(Http404):
        deadlines.extend(receiver, forwarded.pk, in_days(40), "Laudo.")


def test_a_way_out_stops_the_clock_and_undo_resumes_it(make_petition, prosecutor):
    petition = make_petition(received=timezone.now() - timedelta(days=5))
    decision = decisions.decide(prosecutor, petition.pk, petition.revision, Choice(outcome=Outcome.GUIDANCE))
    with pytest.raises(Refusal):
        deadlines.extend(prosecutor, petition.pk, in_days(40), "Laudo.")
    assert decisions.undo(prosecutor, petition.pk, decision.pk).days_left == 25
