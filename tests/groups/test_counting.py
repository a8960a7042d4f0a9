from datetime import timedelta

from django.urls import reverse
from django.utils import timezone

from petitions.groups import joining, spikes
from petitions.learning import labels
from petitions.learning.evaluation import accuracy
from petitions.records.models import Petition, Source
from petitions.reports.measures import MEASURES
from petitions.reports.reports import report as statistics
from petitions.reports.selection import Selection


def test_a_group_is_one_label_until_a_member_leaves(make_petition, prosecutor, decide, join):
    odd, first, second, alone = (make_petition() for _ in range(4))
    decide(odd, "HEA")
    decide(alone)
    join(first, second, odd)
    assert [(each.petition_id, each.area) for each in labels.current()] == [(first.pk, "CON"), (alone.pk, "HEA")]
    joining.leave(prosecutor, odd.pk)
    assert len(labels.current()) == 3


def test_a_member_is_never_blind_evidence_and_a_group_is_one_agreement(
    make_petition, give_suggestion, decide, join
):
    blind, first, second = make_petition(blind=True), make_petition(), make_petition()
    _, shown, _ = map(give_suggestion, (blind, first, second))
    decide(blind)
    assert accuracy.blind_decisions().count() == 1
    join(first, second, blind, area="HEA", suggestion_id=shown.pk)
    assert not accuracy.blind_decisions().exists()
    assert [label.source for label in labels.current()] == [Source.SEEN]
    assert accuracy.agreement() == accuracy.Share.of([True])


def test_managers_see_reports_and_facts_apart_and_no_secret_link(make_petition, manager, join):
    secret = [make_petition(secret=True) for _ in range(3)]
    join(*(make_petition() for _ in range(4)))
    join(*secret, make_petition())
    make_petition()
    measure, selection = MEASURES["facts"], Selection(manager, {})
    assert selection.is_valid()
    for by in ("period", "area"):
        total = statistics(selection, measure, by).total
        assert [column.value(total) for column in measure.columns] == [9, 6, 3]


def test_a_spike_is_told_before_anyone_groups_it_and_counts_no_secret_or_blind_petition(
    report, manager, client_for, join
):
    reports = [report() for _ in range(4)]
    report(secret=True)
    report(blind=True)
    report(received=timezone.now() - timedelta(days=spikes.DAYS + 1))
    report("O ônibus escolar não passa na zona rural.")
    assert spikes.current(manager) == []
    report()
    join(*reports[:2])
    (spike,) = spikes.current(manager)
    assert (spike.reports, spike.grouped, spike.waiting, spike.municipality) == (5, 2, 3, "Colombo")
    page = client_for(manager).get(reverse("spikes")).text
    assert "Colombo" in page
    assert not any(word in page for word in ["Guaraituba", *(each.protocol for each in Petition.objects.all())])


def test_a_group_is_a_spike_however_unlike_its_reports_are(make_petition, manager, join):
    join(*(make_petition() for _ in range(spikes.MIN_REPORTS)))
    assert [(spike.reports, spike.area.code) for spike in spikes.current(manager)] == [(5, "CON")]
