"""An aide's proposals."""

import pytest
from django.core.exceptions import PermissionDenied
from django.urls import reverse

from petitions.accounts import groups
from petitions.intake import amendment
from petitions.learning import labels
from petitions.lib.errors import Conflict
from petitions.office.models import Area, Role
from petitions.records.models import Outcome, Petition, Source, State
from petitions.review import corrections, decisions, proposals, queue
from petitions.review.labelling import Choice
from petitions.review.models import Decision, Proposal
from tests.conftest import ACCOUNT


@pytest.fixture
def aide(make_user):
    return make_user(Role.AIDE)


def choice(code="HEA"):
    return Choice(Area.objects.get(pk=code))


def fresh(petition):
    return Petition.objects.get(pk=petition.pk)


def test_a_group_of_the_identity_provider_gives_the_role(administrator, unit):
    groups.grant(administrator, "/assessoria", Role.AIDE, unit)
    access = groups.access_of(["/assessoria"])
    assert (access["is_aide"], access["is_prosecutor"]) == (True, False)


def test_a_proposal_is_no_label_and_no_decision(aide, make_petition):
    petition = make_petition()
    for _twice in range(2):
        proposals.propose(aide, petition.pk, 0, choice(), "Falta de remédio.")
    petition = fresh(petition)
    assert (petition.state, petition.area, petition.source, petition.notes.count()) == (State.WAITING, None, "", 1)
    assert not Decision.objects.exists()
    assert labels.current() == []
    with pytest.raises(PermissionDenied):
        decisions.decide(aide, petition.pk, 0, choice())


@pytest.mark.parametrize("form", [{"area": "HEA", "secondary": "ELD"}, {"outcome": Outcome.GUIDANCE}])
def test_the_prosecutor_is_offered_it(form, aide, prosecutor, make_petition, client_for):
    petition = make_petition()
    client_for(aide).post(reverse("propose", args=[petition.pk]), {"revision": 0, **form})
    page = client_for(prosecutor).get(reverse("queue")).text
    name, value = next(iter(form.items()))
    assert f'data-key="Enter" name="{name}" value="{value}"' in page
    assert ('value="ELD" checked' in page) == ("secondary" in form)


def test_overruling_it_makes_the_prosecutors_own_label(aide, prosecutor, make_petition):
    petition = make_petition()
    proposals.propose(aide, petition.pk, 0, choice())
    decision = decisions.decide(prosecutor, petition.pk, 0, choice("EDU"))
    assert (decision.user, decision.area_id, decision.source) == (prosecutor, "EDU", Source.SEEN)
    with pytest.raises(Conflict):
        proposals.withdraw(aide, petition.pk)


@pytest.mark.parametrize("fields", [{"blind": True}, {"urgent": True}, {"secret": True}, {"screened": False}])
def test_some_petitions_go_straight_to_a_prosecutor(fields, aide, make_petition):
    petition = make_petition(by=aide, **fields)
    assert queue.reserve_next(aide) is None
    with pytest.raises(Conflict):
        proposals.propose(aide, petition.pk, fresh(petition).revision, choice())
    assert not Proposal.objects.exists()


def test_an_aide_of_another_unit_cannot_propose(make_user, make_petition, other_unit):
    with pytest.raises(Conflict):
        proposals.propose(make_user(Role.AIDE, units=[other_unit]), make_petition().pk, 0, choice())


def test_an_aide_keeps_off_other_aides_but_no_prosecutor(aide, make_user, prosecutor, make_petition):
    first, second = make_petition(), make_petition()
    colleague = make_user(Role.AIDE)
    assert (queue.reserve_next(aide), queue.reserve_next(colleague)) == (first, second)
    assert queue.claim_next(prosecutor) == first
    proposals.propose(colleague, second.pk, 0, choice())
    assert queue.reserve_next(colleague) is None
    with pytest.raises(Conflict, match=colleague.name):
        proposals.propose(aide, second.pk, 0, choice("EDU"))


def test_it_lapses_with_a_new_text_but_not_with_an_offer_or_an_undo(aide, prosecutor, make_petition):
    petition = make_petition()
    proposals.propose(aide, petition.pk, 0, choice())
    petition, _earlier = corrections.correct(prosecutor, petition.pk, 0, municipality="Maringá")
    decision = decisions.decide(prosecutor, petition.pk, petition.revision, choice("EDU"))
    petition = decisions.undo(prosecutor, petition.pk, decision.pk)
    assert proposals.current(petition).area_id == "HEA"

    petition = amendment.amend(prosecutor, petition.pk, petition.revision, text=f"{ACCOUNT} E falta vaga.")
    assert proposals.current(petition) is None


def test_proposing_a_secret_area_makes_it_secret(aide, make_petition):
    petition = make_petition()
    for _twice in range(2):
        proposals.propose(aide, petition.pk, 0, choice("DOM"))
    assert fresh(petition).secret


def test_an_aides_round_through_the_pages(aide, make_petition, client_for):
    first, second = make_petition(), make_petition()
    client = client_for(aide)

    def shown(name, petition, **form):
        return client.post(reverse(name, args=[petition.pk]), form).context.get("petition")

    assert client.get(reverse("prepare")).context["petition"] == first
    assert shown("prepare_correct", first, revision=0, municipality="Maringá") == first
    assert shown("propose", first, revision=1, area="HEA") == second
    assert shown("withdraw_proposal", first) == shown("withdraw_proposal", first) == first
    assert shown("prepare_skip", first) == second
    assert shown("prepare_skip", second) is None
    client.post(reverse("prepare_unskip"))
    assert client.get(reverse("prepare")).context["petition"] == first
