import json
import zipfile

import pytest
from django.core.files.base import ContentFile
from django.http import Http404
from django.urls import reverse

from petitions.exports.files import export
from petitions.intake import amendment, attachments
from petitions.intake.additions import Kind, add
from petitions.intake.registration import register
from petitions.lib.errors import Conflict, Refusal
from petitions.office.actors import CITIZEN, OPERATOR, SYSTEM
from petitions.office.models import Area, Role
from petitions.privacy import data_requests, disclosure, erasure, secrecy, withholding
from petitions.privacy.preview import Preview
from petitions.records import search
from petitions.records.models import Addition, Alert, Attachment, Channel, Petition, Reason, ScreeningHold
from petitions.records.models.attachments import Reading
from petitions.review import decisions
from petitions.review.labelling import Choice
from petitions.screening import alerts, tasks, urgency
from tests.conftest import ACCOUNT
from tests.screening.test_urgency import LAY_THREAT, THREAT

MORE = "A farmácia do posto continua sem losartana."
NAME = "Zuleica da Conceição Braga"


def screened(petition):
    tasks.screen_petitions()
    return Petition.objects.get(pk=petition.pk)


def found(query):
    return list(search.search(Petition.objects.all(), query))


def scan(actor=CITIZEN):
    return attachments.store(actor, ContentFile(b"%PDF-1.4 ...", name="laudo.pdf"))


def unread(attachment):
    return Attachment.objects.unread().filter(pk=attachment.pk)


@pytest.fixture
def erase(administrator, prosecutor):
    def record_of(petition):
        record = data_requests.file(administrator, NAME, "", "Ofício 12.").records.get(petition=petition)
        return record, Preview(record)

    return record_of


def test_a_petition_is_unscreened_and_secret_until_its_addition_is_screened(make_petition, make_user):
    petition, other_clerk = make_petition(), make_user(Role.CLERK)
    add(CITIZEN, petition, Kind.INFORMATION, MORE)
    assert not petition.screened
    assert not Petition.objects.visible_to(other_clerk).exists()

    petition = screened(petition)
    assert (petition.screened, petition.secret, petition.urgent) == (True, False, False)
    assert not ScreeningHold.objects.exists()


@pytest.mark.parametrize(("text", "at_once"), [(THREAT, True), (LAY_THREAT, False)])
def test_a_threat_added_to_a_decided_petition_alerts_and_is_quoted(
    make_petition, decide, prosecutor, client_for, text, at_once
):
    petition = make_petition()
    decide(petition)
    add(CITIZEN, petition, Kind.REPLY, f"{MORE}\n\n{text}")
    assert petition.urgent == at_once

    petition = screened(petition)
    assert (petition.urgent, petition.urgent_reason) == (True, Reason.ADDITION)
    assert alerts.unanswered(prosecutor).get().petition == petition
    evidence = petition.alarming_addition.urgent_evidence
    assert evidence
    assert evidence in text
    assert f"“{evidence}”" in client_for(prosecutor).get(petition.get_absolute_url()).text


@pytest.mark.parametrize("text", [THREAT, LAY_THREAT])
@pytest.mark.parametrize("end", [alerts.answer, lambda *args: urgency.lower_urgency(*args, "Engano.")])
def test_only_a_new_threat_alerts_again_after_a_prosecutor_dealt_with_the_first(
    make_petition, prosecutor, text, end
):
    petition = make_petition(THREAT)
    end(prosecutor, petition.pk)
    add(CITIZEN, petition, Kind.REPLY, MORE)
    screened(petition)
    assert not alerts.unanswered(prosecutor).exists()

    add(CITIZEN, petition, Kind.REPLY, text)
    assert screened(petition).urgent
    assert alerts.unanswered(prosecutor).exists()


def test_the_model_does_not_raise_what_was_lowered_for_the_same_addition(make_petition, prosecutor):
    petition = make_petition()
    add(CITIZEN, petition, Kind.REPLY, THREAT)
    urgency.lower_urgency(prosecutor, petition.pk, "É citação de um filme.")
    assert not screened(petition).urgent


def test_more_threats_do_not_put_off_the_escalation(make_petition, prosecutor):
    petition = make_petition(THREAT)
    due = petition.escalate_at
    add(CITIZEN, petition, Kind.REPLY, THREAT)
    assert screened(petition).escalate_at == due


def test_a_sensitive_addition_makes_it_secret_again_after_a_lifting(make_petition, prosecutor):
    petition = make_petition(secret=True)
    secrecy.lift_secrecy(prosecutor, petition.pk, "Nada sensível.")
    add(CITIZEN, petition, Kind.INFORMATION, "Meu marido me bate todo dia na frente dos nossos filhos.")
    petition = screened(petition)
    assert petition.screened
    assert petition.secret


def test_a_decision_on_a_page_without_the_addition_is_refused(make_petition, prosecutor):
    petition = make_petition()
    seen = petition.revision
    add(CITIZEN, petition, Kind.REPLY, THREAT)
    with pytest.raises(Conflict):
        decisions.decide(prosecutor, petition.pk, seen, Choice(Area.objects.get(pk="HEA")))
    assert Alert.objects.filter(pending=True).exists()


def test_an_unread_file_holds_the_petition_but_not_its_alert(unit, prosecutor):
    file = scan()
    petition, _ = register(CITIZEN, Petition(text=LAY_THREAT, channel=Channel.WEB, unit=unit), [file])
    petition = screened(petition)
    assert (petition.urgent, petition.screened) == (True, False)
    assert alerts.unanswered(prosecutor).exists()
    assert not tasks.is_behind()

    add(SYSTEM, petition, Kind.FILE, MORE, source=file)
    assert not screened(petition).screened
    unread(file).update(reading=Reading.FAILED)
    assert screened(petition).screened


def test_an_account_corrected_while_a_file_is_unread_is_screened_at_once(make_petition, clerk):
    petition = make_petition()
    add(CITIZEN, petition, Kind.INFORMATION, "", [scan()])
    amendment.amend(clerk, petition.pk, screened(petition).revision, text=LAY_THREAT)
    petition = screened(petition)
    assert (petition.urgent, petition.screened) == (True, False)


def test_it_is_searched_until_its_file_is_removed(make_petition, clerk):
    petition, file = make_petition(), scan()
    attachments.link(CITIZEN, petition, [file])
    add(SYSTEM, petition, Kind.FILE, f"{MORE} Ligue 44 99876-5432.", source=file)
    extended = petition.search_entry.terms
    search.index([petition])
    assert found("losartana remédio") == found("998765432") == [petition]
    assert Petition.objects.get().search_entry.terms == extended

    attachments.remove(clerk, petition, [file.pk])
    assert found("losartana") == []
    assert not Addition.objects.exists()


def test_it_is_masked_and_marked_until_a_prosecutor_reveals_it(make_petition, prosecutor, client_for):
    petition, file = make_petition(identity="withheld", name=NAME), scan()
    attachments.link(CITIZEN, petition, [file])
    add(SYSTEM, petition, Kind.FILE, f"Paciente {NAME}, da casa amarela. {MORE}", source=file)
    withholding.cover(prosecutor, petition.pk, "casa amarela")
    client = client_for(prosecutor)

    page = client.get(petition.get_absolute_url()).text
    assert MORE in page
    assert "Lido por máquina" in page
    assert not any(word in page for word in ("Zuleica", "amarela", "laudo.pdf"))
    assert found("Zuleica") == found("amarela") == []
    assert f"Paciente {NAME}" in client.post(reverse("reveal", args=[petition.pk]), {"reason": "Contato."}).text


def test_it_is_in_the_data_subjects_copy_and_goes_with_a_redaction(make_petition, decide, prosecutor, erase):
    petition = make_petition(name=NAME)
    decide(petition)
    add(CITIZEN, petition, Kind.APPEAL, MORE, [scan()])
    record, _ = erase(petition)
    with disclosure.export(prosecutor, record.pk, "Conferido.") as file, zipfile.ZipFile(file) as copy:
        assert MORE in str(json.loads(copy.read(f"{petition.protocol}.json")))

    erasure.redact(prosecutor, record.pk, "Conferido.", Preview(record).checksum)
    assert found("losartana") == []
    assert screened(petition).screened
    with pytest.raises(Refusal):
        add(CITIZEN, petition, Kind.REPLY, MORE)
    assert not Addition.objects.exists()


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_it_is_exported_hidden_like_the_account(make_petition, prosecutor, run_import, format):
    make_petition()
    petition = make_petition(identity="withheld", name=NAME)
    add(CITIZEN, petition, Kind.REPLY, f"Sou {NAME}. {'Muito. ' * 5000}{MORE}")
    for_staff, whole = (
        b"".join(export(actor, Petition.objects.all(), format)) for actor in (prosecutor, OPERATOR)
    )
    assert MORE.encode() in for_staff
    assert (b"Zuleica" in for_staff, f"Sou {NAME}".encode() in whole) == (False, True)

    Petition.objects.all().delete()
    run_import(for_staff)
    assert list(Petition.objects.values_list("text", flat=True)) == [ACCOUNT] * 2


def test_a_third_person_is_erased_from_it(make_petition, decide, prosecutor, erase):
    petition = make_petition(ACCOUNT, name="João Prado")
    decide(petition)
    add(CITIZEN, petition, Kind.REPLY, f"Quem me atendeu foi {NAME}.")
    record, preview = erase(petition)
    erasure.cover(prosecutor, record.pk, "Conferido.", preview.checksum, preview.keys)
    assert "Zuleica" not in Addition.objects.get().text
    assert found("Zuleica") == []


def test_a_retry_adds_nothing_and_strangers_and_blanks_are_refused(make_petition, make_user, other_unit):
    petition = make_petition()
    assert add(CITIZEN, petition, Kind.INFORMATION, MORE) == add(CITIZEN, petition, Kind.INFORMATION, MORE)
    with pytest.raises(Http404):
        add(make_user(Role.PROSECUTOR, units=[other_unit]), petition, Kind.INFORMATION, "Outro texto.")
    for text in (" \n", "a" * 100_001, "nul\x00"):
        with pytest.raises(Refusal):
            add(CITIZEN, petition, Kind.INFORMATION, text)
    assert Addition.objects.count() == 1
