from datetime import timedelta

import pytest
from django.utils import timezone

from petitions.groups import candidates, fingerprints, pool, tasks
from petitions.groups.models import Fingerprint
from petitions.inbox import receiving
from petitions.intake import additions
from petitions.intake.amendment import amend
from petitions.ml.models import encoder as encoders
from petitions.office.models import AuditEntry, Role
from petitions.privacy import data_requests, erasure, withholding
from petitions.privacy.preview import Preview
from petitions.records.models import Addition, Identity, Petition
from tests.groups.conftest import NAMED

SCHOOL = "O ônibus escolar não passa na zona rural e os alunos estão perdendo aula."


@pytest.fixture
def offered(prosecutor):
    def find(petition, to=prosecutor, likely=True):
        petition.refresh_from_db()
        return {each.petition for each in candidates.same_fact(to, petition) if each.is_likely or not likely}

    return find


def test_the_same_fact_is_likely_and_a_look_alike_from_another_place_or_year_is_not(report, offered):
    same = report()
    report("Estamos sem água no Boqueirão desde domingo e a Sanepar não dá prazo.", "Guarapuava")
    report("Estamos sem água e a Sanepar não dá prazo.", received=timezone.now() - timedelta(days=400))
    report(SCHOOL)
    assert offered(report("A torneira secou domingo no Jardim Guaraituba, e a Sanepar não dá prazo.")) == {same}


def test_what_the_reader_may_not_see_is_not_offered_and_hides_nothing(
    report, make_petition, make_user, other_unit, offered, monkeypatch
):
    monkeypatch.setattr(pool, "TOO_MANY", 50)
    monkeypatch.setattr(pool, "MARGIN", 5)
    old, outsider = report(NAMED[1]), make_user(Role.CLERK, units=[other_unit])
    copy = Petition.objects.get(pk=make_petition(NAMED[0], by=outsider, municipality="Colombo").pk)
    fields = {field.attname: getattr(copy, field.attname) for field in Petition._meta.concrete_fields[1:]}
    fingerprints.store(Petition.objects.bulk_create(Petition(**fields | {"key": None}) for _ in range(160)))
    assert offered(report(NAMED[0]), likely=False) == {old}


def test_a_blind_petition_neither_shows_nor_is_a_hint(report, prosecutor, offered, decide):
    first, blind, precedent = report(), report(blind=True), report()
    decide(precedent)
    assert offered(blind, likely=False) == set()
    assert candidates.precedents(prosecutor, blind) == []
    assert offered(first) == {precedent}
    decide(blind)
    assert offered(first) == {blind, precedent}


def test_a_group_that_another_unit_has_received_is_offered_once_and_unread_unless_secret(
    report, rule, other_unit, receiver, prosecutor, make_user, join, offered
):
    rule(other_unit)
    members = [report(), report(), report(secret=True)]
    join(*members)
    for member in members:
        receiving.acknowledge(receiver, member.pk)
    (found,) = candidates.same_fact(prosecutor, report())
    assert (found.is_readable, found.size, found.petition.secret) == (False, 2, False)
    assert "Guaraituba" in " ".join(found.words)
    third = make_user(Role.PROSECUTOR, units=[rule("Terceira", area="ENV")])
    assert offered(report(by=third), to=third, likely=False) == set()


def test_a_withheld_name_links_nothing_and_a_name_that_staff_may_read_does(report, offered):
    story = "Jucivaldo Brandalise fechou a estrada da comunidade com uma porteira."
    accused = report(story)
    withheld = report(
        "Meu nome é Jucivaldo Brandalise e espero por um exame.",
        name="Jucivaldo Brandalise",
        identity=Identity.WITHHELD,
    )
    probe = report("Quero denunciar Jucivaldo Brandalise, que cria porcos ao lado de casa.")
    assert offered(probe) == {accused}
    assert offered(withheld) == set()


def test_covering_or_correcting_deletes_the_fingerprint_at_once(report, clerk, prosecutor, offered):
    first, second = report(), report()
    assert offered(second) == {first}
    withholding.cover(clerk, first.pk, "Guaraituba")
    assert offered(second, likely=False) == set()
    assert candidates.same_fact(prosecutor, first) is None
    amend(clerk, second.pk, second.revision, municipality="Pinhais")
    assert not Fingerprint.objects.exists()


def test_a_redacted_petition_has_no_fingerprint_for_good(report, administrator, prosecutor, decide):
    decide(petition := report(name="Zuleica Braga", cpf="529.982.247-25"))
    record = data_requests.file(administrator, petition.name, petition.cpf, "Ofício 12.").records.get()
    erasure.redact(prosecutor, record.pk, "A pedido.", Preview(record).checksum)
    tasks.fingerprint_decided_petitions()
    assert not Fingerprint.objects.exists()


def test_a_text_that_changed_while_a_worker_read_it_is_not_stored(make_petition, clerk):
    read = make_petition(NAMED[0])
    withholding.cover(clerk, read.pk, "Guaraituba")
    fingerprints.store([read])
    assert not Fingerprint.objects.exists()


def test_a_brief_account_is_read_with_what_was_added_to_it(report, clerk, offered):
    first, brief = report(), report("Vide anexo.")
    additions.add(clerk, brief, Addition.Kind.INFORMATION, NAMED[1])
    fingerprints.store([Petition.objects.get(pk=brief.pk)])
    assert offered(first) == {brief}


def test_precedents_are_validated_alike_from_anywhere_and_one_for_each_fact(report, prosecutor, decide, join):
    first, second, _waiting = report(), report(), report()
    elsewhere = report("Estamos sem água desde domingo, rompeu uma adutora e não dão prazo.", "Guarapuava")
    join(first, second)
    decide(elsewhere)
    decide(report(SCHOOL))
    assert candidates.precedents(prosecutor, report(NAMED[0])) == [first, elsewhere]


def test_workers_keep_the_open_the_newest_and_the_grouped(make_petition, decide, join, monkeypatch):
    monkeypatch.setattr(fingerprints, "NEWEST", 1)
    days = (timezone.now() - timedelta(days=n) for n in (900, 800, 700, 600, 1))
    still_open, a, b, old, new = (make_petition(received=day) for day in days)
    tasks.fingerprint_open_petitions()
    assert Fingerprint.objects.count() == 5
    join(a, b)
    decide(old)
    decide(new)
    tasks.forget_fingerprints()
    kept = set(Petition.objects.exclude(fingerprint=None))
    assert kept == {still_open, a, b, new}
    Fingerprint.objects.exclude(petition=still_open).delete()
    for _turn in range(3):
        tasks.fingerprint_decided_petitions()
    assert set(Petition.objects.exclude(fingerprint=None)) == kept


def test_an_idle_office_does_not_look_for_missing_fingerprints(make_petition, monkeypatch):
    make_petition()
    assert tasks.fingerprint_open_petitions.polled.pending()
    later = AuditEntry.objects.latest("pk").created + tasks.IDLE_AFTER
    monkeypatch.setattr(timezone, "now", lambda: later)
    assert not tasks.fingerprint_open_petitions.polled.pending()


def test_the_pool_has_every_row_once_and_loads_the_older_seldom(report, monkeypatch):
    for name, value in (("TOO_MANY", 3), ("MARGIN", 1)):
        monkeypatch.setattr(pool, name, value)
    loads, load, ids = [], pool._load, []
    monkeypatch.setattr(pool, "_load", lambda **filters: loads.extend(filters) or load(**filters))
    for _ in range(7):
        ids.append((petition := report(NAMED[0])).pk)
        assert sorted(pool.compare(petition.fingerprint.value).petition_ids) == ids
    assert 1 < loads.count("pk__lte") <= 4


def test_an_aide_gets_precedents_but_no_secret_one(report, make_user, decide):
    decide(known := report(NAMED[0]))
    decide(report(NAMED[0], secret=True))
    assert candidates.precedents(make_user(Role.AIDE), report(NAMED[0])) == [known]


def test_once_an_encoder_arrives_petitions_are_read_again_and_meanwhile_compared_by_words(
    report, encoder, offered, monkeypatch
):
    before = report()
    monkeypatch.setattr(encoders, "cached", lambda: encoder)
    after = report()
    assert (len(before.fingerprint.vector), len(after.fingerprint.vector)) == (0, encoder.width)
    assert offered(after) == {before}
    tasks.forget_fingerprints()
    assert list(fingerprints.missing(fingerprints.IS_OPEN)) == [before]
