from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied
from django.core.files.base import ContentFile
from django.http import Http404
from django.utils import timezone

from petitions.inbox import receiving
from petitions.intake import additions, attachments
from petitions.learning import labels
from petitions.lib.errors import Conflict, Refusal
from petitions.office.actors import CITIZEN, SYSTEM
from petitions.office.models import Area, Role, Shift
from petitions.privacy import withholding
from petitions.records import deadlines, parts
from petitions.records.filters import PetitionFilter
from petitions.records.models import Addition, Attachment, Petition, Priority, Source, State
from petitions.reports.measures import MEASURES
from petitions.review import claims, decisions
from petitions.screening import alerts, urgency
from petitions.splitting import splits
from petitions.splitting.shares import Excerpt, Share
from tests.conftest import pass_screening
from tests.documents.samples import pdf
from tests.splitting.cases import HEALTH, OPENING, SCHOOL, TEXT, excerpt, share


def attach(user, petition, name="receita.pdf"):
    stored = attachments.store(user, ContentFile(pdf("Receita"), name=name), read=False)
    attachments.link(user, petition, [stored])
    return stored


def add_later(petition, text):
    addition = additions.add(CITIZEN, petition, Addition.Kind.INFORMATION, text)
    pass_screening(petition)
    return addition


def test_each_part_has_its_own_words_area_and_route(mother, split, other_unit):
    health, school = split(mother)
    assert (health.text, school.text) == (f"{OPENING} {HEALTH}", f"{OPENING}\n{SCHOOL}")
    assert (health.state, health.area_id, health.destination) == (State.FORWARDED, "HEA", other_unit)
    assert school.destination.name == "Promotoria da Educação"
    assert (mother.state, mother.text, mother.days_left) == (State.SPLIT, TEXT, None)
    assert parts.current(mother) == [health, school] and parts.origin(school) == mother


def test_a_part_without_an_area_waits_and_is_never_blind(mother, split, office):
    type(office).objects.update(blind_percent=100)
    _, later = split(mother, share(mother, "HEA", OPENING, HEALTH), share(mother, None, SCHOOL))
    assert (later.state, later.blind, later.unit) == (State.WAITING, False, mother.unit)


def test_the_clock_runs_from_the_first_receipt_and_stops_for_each(
    mother, make_petition, split, prosecutor, receiver
):
    petition = make_petition(TEXT, received=timezone.now() - timedelta(days=20))
    deadlines.extend(prosecutor, petition.pk, petition.due + timedelta(days=5), "Documentos.")
    health, school = split(petition)
    assert (school.received, school.days_left, school.extended) == (petition.received, 15, True)
    assert receiving.acknowledge(receiver, health.pk).days_left is None
    assert Petition.objects.get(pk=school.pk).days_left == 15


@pytest.mark.parametrize(
    ("passages", "message"),
    [
        ([[HEALTH], [SCHOOL]], "Sou mãe"),
        ([[OPENING, "O posto está sem"], [SCHOOL]], "dentista"),
        ([[TEXT]], "duas partes"),
        ([[TEXT], [TEXT]], "duas partes"),
        ([[TEXT], ["."]], "palavras"),
    ],
)
def test_a_division_that_loses_words_or_divides_nothing_is_refused(mother, split, passages, message):
    with pytest.raises(Refusal, match=message):
        split(mother, *(share(mother, "HEA", *each) for each in passages))
    assert Petition.objects.count() == 1


def test_another_petitions_words_cannot_be_taken(mother, make_petition, split):
    foreign = add_later(make_petition(), "Um segredo de outra pessoa.")
    for stray in (Excerpt(foreign.pk, 0, 10), Excerpt(0, -9, 5), Excerpt(0, 0, 10**6)):
        with pytest.raises(Refusal, match="não corresponde"):
            split(mother, share(mother, "HEA", TEXT), Share([stray]))


def test_what_the_citizen_added_must_go_somewhere_too(mother, split):
    added = add_later(mother, "A conta de luz veio errada.")
    with pytest.raises(Refusal, match="conta de luz"):
        split(mother)
    _, bill = split(mother, share(mother, "HEA", TEXT), Share([excerpt(added.text, added.text, added.pk)]))
    assert bill.text == added.text


def test_a_file_goes_only_where_it_is_sent_or_said_to_stay(mother, split, clerk):
    prescription, letter = attach(clerk, mother), attach(clerk, mother, "carta.pdf")
    shares = share(mother, "HEA", OPENING, HEALTH, files=[prescription.pk]), share(mother, "EDU", SCHOOL)
    with pytest.raises(Refusal, match=r"carta\.pdf"):
        split(mother, *shares)
    health, school = split(mother, *shares, kept=[letter.pk])
    copy = health.attachments.get()
    assert copy.file.name != prescription.file.name and copy.file.read() == pdf("Receita")
    assert not school.attachments.exists() and mother.attachments.count() == 2


def test_a_parts_file_keeps_its_text_as_staff_left_it(mother, split, clerk):
    scan = attach(clerk, mother)
    Attachment.objects.update(reading="done")
    additions.add(SYSTEM, mother, Addition.Kind.FILE, "Quem viu foi o Xerimbabo.", source=scan)
    pass_screening(mother)
    withholding.cover(clerk, mother.pk, "Xerimbabo")

    health, _ = split(mother, share(mother, "HEA", OPENING, HEALTH, files=[scan.pk]), share(mother, "EDU", SCHOOL))

    assert not health.attachments.unread().exists()
    assert health.additions.get().readable_text == "Quem viu foi o •••••••••."


def test_only_a_prosecutor_of_the_unit_splits_what_is_free_and_screened(mother, split, clerk, receiver, make_user):
    with pytest.raises(PermissionDenied):
        split(mother, by=clerk)
    with pytest.raises(Http404):
        split(mother, by=receiver)
    claims.claim(colleague := make_user(Role.PROSECUTOR), mother)
    with pytest.raises(Conflict):
        split(mother)
    mother.change(screened=False)
    with pytest.raises(Refusal, match="verificad"):
        split(mother, by=colleague)


def test_a_retry_makes_nothing_more_and_a_stale_page_is_refused(mother, prosecutor, make_user):
    shares = [share(mother, "HEA", OPENING, HEALTH), share(mother, "EDU", SCHOOL)]
    first = splits.split(prosecutor, mother.pk, mother.revision, shares)
    assert splits.split(prosecutor, mother.pk, mother.revision, shares) == first
    for user, sent in ((prosecutor, shares[::-1]), (make_user(Role.PROSECUTOR), shares)):
        with pytest.raises(Conflict):
            splits.split(user, mother.pk, mother.revision, sent)
    assert Petition.objects.count() == 3


def test_urgency_follows_the_words_that_raised_it(mother, make_petition, split, receiver, prosecutor):
    threat = "Meu vizinho está armado e disse que vai me matar."
    petition = make_petition(f"{threat} {SCHOOL}")
    assert petition.urgent
    danger, school = split(petition, share(petition, "HEA", threat), share(petition, "EDU", SCHOOL))
    assert (danger.urgent, school.urgent) == (True, False)
    assert [alert.petition for alert in alerts.unanswered(receiver)] == [danger]
    assert not alerts.unanswered(prosecutor).exists()


def test_urgency_and_priority_cannot_be_dropped_by_splitting(mother, make_petition, split, prosecutor):
    petition = make_petition(TEXT, urgent=True, priorities=[Priority.CHILD])
    health = share(petition, None, OPENING, HEALTH)
    with pytest.raises(Refusal, match="prioridade"):
        split(petition)
    school = share(petition, "EDU", SCHOOL, priorities=[Priority.CHILD])
    with pytest.raises(Refusal, match="urgente"):
        split(petition, health, school)
    health.urgent = True
    made = split(petition, health, school)
    assert [(part.urgent, part.priority) for part in made] == [(True, 0), (False, 1)]
    assert [alert.petition for alert in alerts.unanswered(prosecutor)] == made[:1]


def test_an_urgency_that_was_lowered_stays_so(mother, make_petition, split, prosecutor):
    joke = "Meu vizinho disse que vai me matar."
    petition = make_petition(f"{joke} {SCHOOL}")
    assert petition.urgent
    urgency.lower_urgency(prosecutor, petition.pk, "É força de expressão.")
    first, _ = split(petition, share(petition, None, joke), share(petition, None, SCHOOL))
    assert not first.urgent and first.urgent_reason


def test_someone_on_duty_splits_and_can_undo(mother, make_petition, split, receiver):
    now = timezone.now()
    Shift.objects.create(user=receiver, starts=now - timedelta(hours=1), ends=now + timedelta(hours=1))
    petition = make_petition(TEXT, urgent=True)
    split(
        petition, share(petition, "EDU", OPENING, SCHOOL), share(petition, "HEA", HEALTH, urgent=True), by=receiver
    )
    assert not Petition.objects.visible_to(receiver).filter(pk=petition.pk).exists()
    assert splits.undo(receiver, petition.pk, petition.revision).escalate_at


def test_undo_withdraws_the_parts_and_the_petition_can_be_split_again(mother, split, prosecutor, receiver):
    first, revision = split(mother), mother.revision
    for _twice in range(2):
        assert splits.undo(prosecutor, mother.pk, revision).state == State.WAITING
    withdrawn = Petition.objects.filter(pk__in=[part.pk for part in first])
    assert set(withdrawn.values_list("state", "area", "destination")) == {(State.WITHDRAWN, None, None)}
    assert not Petition.objects.visible_to(receiver).exists()
    again = split(mother)
    assert parts.current(mother) == again != first
    with pytest.raises(Conflict):
        splits.undo(prosecutor, mother.pk, revision)


@pytest.mark.parametrize("act", ["received", "added to"])
def test_undo_is_refused_once_a_part_has_a_life_of_its_own(mother, split, prosecutor, receiver, act):
    health, _ = split(mother)
    receiving.acknowledge(receiver, health.pk) if act == "received" else add_later(health, "Piorou ontem.")
    with pytest.raises(Conflict, match=health.protocol):
        splits.undo(prosecutor, mother.pk, mother.revision)


def test_the_receiving_unit_splits_and_an_undo_leaves_it_received(mother, split, decide, receiver, other_unit):
    decide(mother)
    with pytest.raises(Refusal):
        split(mother)
    receiving.acknowledge(receiver, mother.pk)
    health, school = split(mother, by=receiver)
    assert (health.state, health.unit, school.state) == (State.VALIDATED, other_unit, State.FORWARDED)
    assert splits.undo(receiver, mother.pk, mother.revision).state == State.RECEIVED


def test_a_blind_decision_survives_a_split_and_a_split_ends_the_blind_review(mother, make_petition, split, decide):
    decided, undecided = make_petition(TEXT, blind=True), make_petition(TEXT, blind=True)
    decide(decided)
    split(decided), split(undecided)
    assert decided.decisions.get(undo=None).source == Source.BLIND and decisions.undoable(decided) is None
    assert not undecided.blind


def test_parts_are_learned_from_and_counted_instead_of_the_original(mother, split, prosecutor):
    def counted():
        rows = Petition.objects.order_by("pk")
        listed = list(PetitionFilter({"only": "counted"}, rows).qs)
        assert listed == list(MEASURES["demand"].select(rows))
        return listed

    mother.change(clerk_area=Area.objects.get(pk="FAM"))
    made = split(mother)
    assert [(label.text, label.area) for label in labels.current()] == [(each.text, each.area_id) for each in made]
    assert counted() == made
    splits.undo(prosecutor, mother.pk, mother.revision)
    assert [label.area for label in labels.current()] == ["FAM"] and counted() == [mother]


def test_what_arrives_later_waits_until_it_is_passed_on(mother, split, prosecutor, receiver):
    health, school = split(mother)
    worse, bill = "A glicose subiu ontem.", "A conta de luz veio errada."
    added = add_later(mother, f"{worse} {bill}")
    assert list(splits.with_late_additions(prosecutor)) == [mother] and not splits.with_late_additions(receiver)
    shares = [Share([excerpt(added.text, worse, added.pk)], part_id=health.pk)]
    with pytest.raises(Refusal, match="conta de luz"):
        splits.pass_on(prosecutor, mother.pk, mother.revision, shares)
    shares.append(Share([excerpt(added.text, bill, added.pk)]))
    for _twice in range(2):
        splits.pass_on(prosecutor, mother.pk, mother.revision, shares)
    assert health.additions.get().text == worse and not school.additions.exists()
    assert [part.text for part in parts.current(mother)][2:] == [bill]
    assert not splits.with_late_additions(prosecutor)


def test_a_file_with_no_text_that_arrives_later_waits_too(mother, split, prosecutor, clerk):
    earlier = attach(clerk, mother)
    health, _ = split(mother, kept=[earlier.pk])
    assert not splits.with_late_additions(prosecutor)
    late = attach(clerk, mother, "foto.pdf")
    assert list(splits.with_late_additions(prosecutor)) == [mother]
    splits.pass_on(prosecutor, mother.pk, mother.revision, [Share(files=[late.pk], part_id=health.pk)])
    assert health.attachments.get().filename == "foto.pdf" and not splits.with_late_additions(prosecutor)


def test_nothing_is_passed_on_to_a_petition_that_is_no_part(mother, make_petition, split, prosecutor):
    split(mother)
    added = add_later(mother, "A glicose subiu ontem.")
    stray = Share([excerpt(added.text, added.text, added.pk)], part_id=make_petition().pk)
    with pytest.raises(Refusal, match="não corresponde"):
        splits.pass_on(prosecutor, mother.pk, mother.revision, [stray])
