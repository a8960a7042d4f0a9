import io
import json
import zipfile
from pathlib import Path

import pytest
from django.core.exceptions import PermissionDenied
from django.core.files.base import ContentFile
from django.db import connection
from django.http import Http404
from django.urls import reverse

from petitions.imports.models import Import, RejectedRow
from petitions.intake import amendment
from petitions.learning import labels
from petitions.lib.errors import Refusal
from petitions.office.models import Area, AuditEntry, Role
from petitions.privacy import data_requests, disclosure, erasure
from petitions.privacy.models import DataRequest
from petitions.privacy.subjects import Person, records_of
from petitions.records import history, search
from petitions.records.models import Attachment, Petition
from petitions.review import decisions
from petitions.review.labelling import Choice

NAME, CPF, OTHER_CPF = "Zuleica da Conceição Braga", "529.982.247-25", "111.444.777-35"
REASON = "Ofício 12, documento conferido."


@pytest.fixture
def ask(administrator):
    """File a request, and return its record of a petition."""
    return lambda petition: data_requests.file(administrator, NAME, CPF, REASON).records.get(petition=petition)


@pytest.fixture
def validate(prosecutor):
    def as_health(petition):
        petition.refresh_from_db()
        return decisions.decide(prosecutor, petition.pk, petition.revision, Choice(Area.objects.get(pk="HEA")))

    return as_health


@pytest.fixture
def hers(make_petition, clerk, validate):
    """A validated petition with her name in every place that one can be."""
    petition = make_petition(
        "Sou Zuleica Braga e tenho xantomatose.", name=NAME, cpf=CPF, contact="zuleica@x.example"
    )
    amendment.amend(clerk, petition.pk, 0, text="Sou Zuleica Braga e tenho quilomicronemia.")
    history.add_note(clerk, petition.pk, "Zuleica voltou hoje.")
    file = ContentFile(b"laudo de Zuleica", "laudo")
    Attachment.objects.create(petition=petition, uploaded_by=clerk, filename="../zuleica.pdf", file=file)
    validate(petition)
    petition.refresh_from_db()
    return petition


def test_a_person_is_found_by_cpf_or_name_in_any_spelling_and_any_role(make_petition, clerk):
    own = [
        make_petition(name="ZULEICA CONCEICAO BRAGA"),
        make_petition(name="Zuleica B.", cpf="52998224725"),
        make_petition(name=NAME, identity="withheld"),
        make_petition(cpf=CPF, identity="withheld", secret=True),
    ]
    named = [
        make_petition("Minha vizinha zuleica da conceicao braga está sem remédio."),
        make_petition("A titular do CPF 529 982 247 25 está sem remédio."),
        make_petition("Escrevo por Zuleica Conceição Braga.", name="Rui Dias", identity="withheld"),
        noted := make_petition(),
    ]
    history.add_note(clerk, noted.pk, f"Veio com {NAME}.")
    make_petition(name=NAME, cpf=OTHER_CPF)
    make_petition("Zuleica mora em Braga, na rua da Conceição.", name="Zuleica Braga Neto")
    assert records_of(Person(NAME, CPF)) == {p.pk: True for p in own} | {p.pk: False for p in named}


@pytest.mark.parametrize("fields", [{}, {"name": "Zuleica"}, {"name": "da e"}, {"cpf": "123"}])
def test_a_request_needs_a_full_name_or_a_valid_cpf(submit, fields):
    submit("data_request_add", reason=REASON, **fields)
    assert not DataRequest.objects.exists()


def test_the_administrator_sees_the_same_page_whether_or_not_restricted_records_exist(
    admin, submit, make_petition
):
    plain = make_petition(name=NAME)
    make_petition(name=NAME, secret=True)
    make_petition(name=NAME, identity="withheld")
    make_petition(f"Venho denunciar {NAME}.")
    submit("data_request_add", name=NAME, reason=REASON)
    request = DataRequest.objects.get()

    def page():
        return admin.get(request.get_absolute_url()).text.split("<dl")[1]

    shown = page()
    assert (request.records.count(), plain.protocol in shown, "remédio" in shown) == (4, True, False)
    request.records.exclude(petition=plain).delete()
    assert page() == shown
    assert "Zuleica" not in str(list(AuditEntry.objects.values()))


def test_only_the_owning_units_prosecutors_answer(hers, ask, administrator, make_user, client_for):
    record, outsider = ask(hers), make_user(Role.PROSECUTOR, units=[])
    for act in (disclosure.export, erasure.redact, data_requests.keep):
        with pytest.raises(PermissionDenied):
            act(administrator, record.pk, REASON)
        with pytest.raises(Http404):
            act(outsider, record.pk, REASON)
    for page in (record, record.request):
        assert client_for(outsider).get(page.get_absolute_url()).status_code == 404


def test_a_prosecutors_request_is_hidden_from_administrators(admin, prosecutor):
    request = data_requests.file(prosecutor, NAME, "", REASON)
    assert admin.get(request.get_absolute_url()).status_code == 404
    assert "Zuleica" not in admin.get(reverse("data_requests")).text


def test_seeing_a_withheld_petition_under_a_name_is_logged_once(make_petition, ask, prosecutor, client_for):
    record = ask(make_petition(name=NAME, identity="withheld"))
    for page in (record.request, record):
        assert NAME in client_for(prosecutor).get(page.get_absolute_url()).text
    assert AuditEntry.objects.filter(action="petition.identity_revealed", user=prosecutor).count() == 1


def test_the_copy_holds_the_record_its_versions_and_its_attachments(hers, ask, prosecutor, client_for):
    url = reverse("requested_record_answer", args=[ask(hers).pk])
    response = client_for(prosecutor).post(url, {"answer": "export", "reason": f"Entregue a {NAME}."})
    archive = zipfile.ZipFile(io.BytesIO(response.getvalue()))
    data = json.loads(archive.read(f"{hers.protocol}.json"))
    assert (data["Nome"], data["Relato"], data["Área"]) == (NAME, hers.text, "Saúde")
    assert "xantomatose" in archive.read(f"{hers.protocol}.txt").decode()
    assert archive.read("1-..zuleica.pdf") == b"laudo de Zuleica"
    assert hers.notes.get(entry__action="petition.disclosed").text.startswith("Entregue a •")


def test_someone_who_is_only_named_gets_no_copy(make_petition, ask, prosecutor):
    with pytest.raises(Refusal):
        disclosure.export(prosecutor, ask(make_petition(f"Venho denunciar {NAME}.")).pk, REASON)


def test_rectifying_changes_the_record_and_the_index_and_needs_a_reason(hers, ask, prosecutor, client_for):
    url = reverse("requested_record_rectify", args=[ask(hers).pk])
    typed = {"revision": hers.revision, "name": "Zuleica Braga Tavares", "cpf": CPF, "text": hers.text}
    client_for(prosecutor).post(url, typed)
    assert not search.search(Petition.objects.all(), "Tavares").exists()
    client_for(prosecutor).post(url, typed | {"reason": "Certidão de casamento."})
    assert search.search(Petition.objects.all(), "Tavares").get() == hers
    assert not data_requests.pending_for(prosecutor).exists()


@pytest.mark.django_db(transaction=True)
def test_redaction_leaves_no_trace_in_any_table_or_in_the_databases_files(hers, ask, prosecutor, administrator):
    batch = Import.objects.create(filename="antigos.csv", state=Import.State.DONE)
    RejectedRow.objects.create(batch=batch, place="2", problem="Sem data.", cells=[NAME, "quilomicronemia"])
    record = ask(hers)
    data_requests.close(administrator, record.request_id)

    def traces():
        with connection.cursor() as cursor:
            stored = ""
            for table in connection.introspection.table_names():
                cursor.execute(f"SELECT * FROM {table}")
                stored += str(cursor.fetchall())
        if connection.vendor == "sqlite":
            database = Path(connection.settings_dict["NAME"])
            stored += "".join(file.read_text("latin-1") for file in database.parent.glob(f"{database.name}*"))
        return [word for word in ("zuleic", "xantomat", "quilomicr", CPF, "52998224725") if word in stored.lower()]

    assert len(traces()) == 5
    erasure.redact(prosecutor, record.pk, f"A pedido de {NAME}.")
    assert traces() == []
    hers.refresh_from_db()
    assert (hers.redacted, hers.area_id, hers.decisions.count()) == (True, "HEA", 1)


def test_a_redacted_petition_leaves_the_training_set_and_cannot_return_to_triage(hers, ask, prosecutor):
    assert [label.petition_id for label in labels.current()] == [hers.pk]
    erasure.redact(prosecutor, ask(hers).pk, REASON)
    assert labels.current() == []
    with pytest.raises(Refusal):
        decisions.undo(prosecutor, hers.pk, hers.decisions.get().pk)


def test_redaction_needs_a_reason_and_a_petition_that_has_left_triage(hers, make_petition, ask, prosecutor):
    for petition, reason in [(hers, " "), (hers, "x" * 2001), (make_petition(name=NAME), REASON)]:
        with pytest.raises(Refusal):
            erasure.redact(prosecutor, ask(petition).pk, reason)
    assert not Petition.objects.filter(redacted=True).exists()
    assert hers.attachments.get().file.read() == b"laudo de Zuleica"


def test_a_name_is_covered_in_someone_elses_petition(make_petition, validate, ask, prosecutor, clerk):
    petition = make_petition(f"A vizinha {NAME} queima lixo.", name="Rui Dias")
    amendment.amend(clerk, petition.pk, 0, text="Zuleica queima lixo e pneus.")
    validate(petition)
    erasure.cover_name(prosecutor, ask(petition).pk, REASON, attachments=False)
    petition.refresh_from_db()
    assert (petition.text, petition.name) == ("••••••• queima lixo e pneus.", "Rui Dias")
    assert records_of(Person(NAME, CPF)) == {}
    assert not search.search(Petition.objects.all(), "Zuleica").exists()


def test_closing_does_not_drop_a_record_that_still_awaits_its_prosecutor(
    make_petition, ask, admin, submit, prosecutor
):
    record = ask(make_petition(name=NAME, secret=True))
    assert "Zuleica" not in submit("data_request_close", record.request_id)
    assert "Zuleica" not in admin.get(record.request.get_absolute_url()).text
    assert data_requests.pending_for(prosecutor).get().request.name == NAME
    data_requests.keep(prosecutor, record.pk, "Homônima.")
    assert DataRequest.objects.get().person == ""
