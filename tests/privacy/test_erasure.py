import io
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, models
from django.urls import reverse
from docx import Document
from playwright.sync_api import expect

from petitions.answers.models import Correspondence, Message
from petitions.groups.models import Fingerprint
from petitions.handoff.models import Dossier
from petitions.imports import uploads
from petitions.imports.erasure import finish_erasures
from petitions.imports.models import Import, RejectedRow
from petitions.intake import amendment, attachments
from petitions.learning import labels
from petitions.lib.errors import Conflict, Refusal
from petitions.ml.text import fold
from petitions.office.models import AuditEntry
from petitions.privacy import data_requests, erasure, withholding
from petitions.privacy.models import Erasure, RequestedRecord
from petitions.privacy.preview import Preview
from petitions.records import history, search
from petitions.records.models import Addition, Attachment, Petition
from petitions.review import decisions
from tests.browser import violations
from tests.privacy.conftest import CPF, NAME, REASON

TRACES = ("zuleic", "xantomat", "quilomicr", "529.982", "52998224725", "99876", "98765432")

_TEXT = (models.CharField, models.TextField, models.JSONField, models.BinaryField)


def preview_of(record, also=""):
    return Preview(RequestedRecord.objects.get(pk=record.pk), also)


@pytest.fixture
def redact(prosecutor):
    return lambda record, reason=REASON: erasure.redact(prosecutor, record.pk, reason, preview_of(record).checksum)


@pytest.fixture
def cover(prosecutor):
    def all_passages(record, reason=REASON, also="", **options):
        seen = preview_of(record, also)
        return erasure.cover(prosecutor, record.pk, reason, seen.checksum, seen.keys, also=also, **options)

    return all_passages


def tables_with(words):
    """The models with any of the words in a text, JSON or binary column."""
    return {
        model._meta.label
        for model in apps.get_models()
        if (columns := [field.name for field in model._meta.concrete_fields if isinstance(field, _TEXT)])
        for row in model._base_manager.values_list(*columns)
        if any(word in fold(str(row)) for word in words)
    }


def may_hold_words(field):
    """Columns of up to 100 characters hold codes, and so does the JSON of these apps."""
    if isinstance(field, models.JSONField):
        with_codes = ("automation", "groups", "learning", "review", "routing", "suggestions")
        return field.model._meta.app_label not in with_codes
    return isinstance(field, _TEXT) and (field.max_length or 1000) > 100


def in_sqlites_files(words):
    if connection.vendor != "sqlite":
        return []
    database = Path(connection.settings_dict["NAME"])
    # In another process, since closing these files in this one would drop SQLite's locks on them.
    stored = subprocess.check_output(["cat", *database.parent.glob(f"{database.name}*")]).lower()
    return [word for word in words if word.encode() in stored]


@pytest.fixture
def theirs(make_petition, clerk, validate):
    """Someone else's validated petition, which names her in every place that it can."""
    petition = make_petition(
        f"A vizinha {NAME}, CPF 529.982.247/25, queima lixo.",
        name="Rui Dias",
        contact="recado com Zuleica: zuleica_braga@exemplo.com",
        external_id=f"CPF {CPF}",
    )
    amendment.amend(clerk, petition.pk, 0, text=f"{NAME}, a Zuzu, queima lixo e pneus. Fone 44 99876 5432.")
    history.add_note(clerk, petition.pk, "Zuleica negou.")
    withholding.cover(clerk, petition.pk, "Zuleica negou")
    file = ContentFile(b"foto", "foto")
    Attachment.objects.create(petition=petition, uploaded_by=clerk, filename="casa_zuleica_braga.jpg", file=file)
    validate(petition)
    return petition


@pytest.fixture
def copies(administrator, clerk):
    """Her data on its way in, beside other people's."""
    batch = Import.objects.create(filename=f"{NAME}.csv", state=Import.State.DONE)
    for who in (NAME, "Rui Dias"):
        RejectedRow.objects.create(batch=batch, place="2", problem="Sem data.", cells=[who, "Falta luz."])
        uploads.receive(administrator, SimpleUploadedFile("a.csv", f"texto\nFalta luz para {who}.".encode()))
        document, file = Document(), io.BytesIO()
        document.add_paragraph(f"Sou {who}.")
        document.save(file)
        attachments.store(clerk, SimpleUploadedFile("carta.docx", file.getvalue()))


def name_her_in_what_came_later(petition, user):
    address = "zuleica@x.example"
    Addition.objects.create(petition=petition, kind=Addition.Kind.REPLY, text=f"{NAME} ligou.", screened=True)
    Correspondence.objects.create(petition=petition, code="A", address=address)
    Message.objects.create(petition=petition, address=address, question=f"Onde mora {NAME}?")
    pdf = ContentFile(NAME.encode(), "pdf")
    Dossier.objects.create(petition=petition, user=user, letter=f"Trata de {NAME}.", file=pdf, status="ready")
    Fingerprint.objects.create(petition=petition, day=0, places=b"", terms=b"zuleica", vector=b"")


@pytest.mark.django_db(transaction=True)
def test_no_trace_is_left_in_any_column_or_in_sqlites_files(
    hers, theirs, copies, redact, cover, administrator, clerk
):
    hers.refresh_from_db()
    amendment.amend(clerk, hers.pk, hers.revision, contact="(44) 99876-5432")
    withholding.cover(clerk, hers.pk, "quilomicronemia")
    for petition in (hers, theirs):
        name_her_in_what_came_later(petition, clerk)
    request = data_requests.file(administrator, "", CPF, f"{NAME} pede a exclusão.")
    data_requests.close(administrator, request.pk)
    relations = [each for each in Petition._meta.get_fields(include_hidden=True) if each.is_relation]
    of_petitions = [each.related_model._meta for each in relations if each.auto_created]
    with_text = {table.label for table in of_petitions if any(map(may_hold_words, table.concrete_fields))}
    # A new table fails here until the fixtures put her in it, which then shows whether erasure reaches it.
    assert with_text - tables_with(TRACES) == set()

    first = redact(request.records.get(petition=hers), f"A pedido de {NAME}.")
    cover(request.records.get(petition=theirs), f"A pedido de {NAME}.")
    finish_erasures()

    assert (tables_with(TRACES), in_sqlites_files(TRACES)) == (set(), [])
    assert not Erasure.objects.filter(finished=None).exists()
    first.refresh_from_db()
    assert first.counts.items() >= {"rejected_rows": 1, "import_files": 1, "documents": 1}.items()
    others = [RejectedRow.objects, Import.objects.filter(state="draft"), Attachment.objects.filter(petition=None)]
    assert [rows.count() for rows in others] == [1, 1, 1]
    hers.refresh_from_db()
    assert (hers.redacted, hers.area_id, hers.decisions.count()) == (True, "HEA", 1)


@pytest.mark.once
@pytest.mark.django_db(transaction=True)
def test_an_erasure_neither_waits_for_a_backup_nor_ends_before_it(hers, ask, redact, prosecutor, client_for):
    record = ask(hers)
    with closing(sqlite3.connect(connection.settings_dict["NAME"], isolation_level=None)) as backup:
        backup.execute("BEGIN").execute("SELECT * FROM intake_petition").fetchone()
        statements = []
        connection.connection.set_trace_callback(statements.append)
        redact(record)
        finish_erasures()
        connection.connection.set_trace_callback(None)

        assert statements[statements.index("PRAGMA wal_checkpoint(TRUNCATE)") - 1] == "PRAGMA busy_timeout = 100"
        assert "Eliminação em andamento" in client_for(prosecutor).get(record.get_absolute_url()).text
        assert Erasure.objects.get().finished is None
    finish_erasures()
    assert (Erasure.objects.get().finished is None, in_sqlites_files(["quilomicr"])) == (False, [])


def test_a_running_import_is_waited_for_and_what_it_brings_is_found(hers, ask, redact, make_petition, prosecutor):
    batch = Import.objects.create(filename="antigos.csv", state=Import.State.LOADING)
    redact(ask(hers))
    finish_erasures()
    RejectedRow.objects.create(batch=batch, place="2", problem="Sem data.", cells=[hers.text])
    imported = make_petition(name=NAME)
    Import.objects.update(state=Import.State.DONE)
    finish_erasures()
    assert (RejectedRow.objects.count(), data_requests.pending_for(prosecutor).get().petition) == (0, imported)


def test_a_rejected_row_is_the_petitions_only_by_its_number_column(make_petition, validate, ask, redact):
    validate(petition := make_petition(name=NAME, external_id="7"))
    batch = Import.objects.create(state=Import.State.DONE, mapping={"external_id": 0})
    RejectedRow.objects.bulk_create(RejectedRow(batch=batch, cells=cells) for cells in (["7", "8"], ["8", "7"]))
    redact(ask(petition))
    finish_erasures()
    assert RejectedRow.objects.get().cells == ["8", "7"]


def test_redacting_her_petition_teaches_the_request_her_cpf(hers, make_petition, redact, administrator):
    by_cpf = make_petition(f"A titular do CPF {CPF} queima lixo.")
    request = data_requests.file(administrator, NAME, "", REASON)
    redact(request.records.get())
    finish_erasures()
    assert request.records.get(answer="").petition == by_cpf


def test_a_redacted_petition_leaves_the_training_set_and_cannot_return_to_triage(hers, ask, redact, prosecutor):
    assert [label.petition_id for label in labels.current()] == [hers.pk]
    redact(ask(hers))
    assert labels.current() == []
    with pytest.raises(Refusal):
        decisions.undo(prosecutor, hers.pk, hers.decisions.get().pk)


def test_redaction_needs_a_reason_and_a_petition_that_has_left_triage(hers, make_petition, ask, redact):
    for petition, reason in [(hers, " "), (hers, "x" * 2001), (make_petition(name=NAME), REASON)]:
        with pytest.raises(Refusal):
            redact(ask(petition), reason)
    assert not Petition.objects.filter(redacted=True).exists() and not Erasure.objects.exists()
    assert hers.attachments.get().file.read() == b"laudo de Zuleica"


def test_nothing_is_erased_that_the_preview_did_not_show(hers, ask, prosecutor, clerk):
    record = ask(hers)
    seen = preview_of(record)
    history.add_note(clerk, hers.pk, "Há inquérito em curso.")
    with pytest.raises(Conflict):
        erasure.redact(prosecutor, record.pk, REASON, seen.checksum)
    assert hers.notes.count() == 2


def test_covering_changes_her_passages_and_nothing_else(theirs, ask, cover):
    record = ask(theirs)
    done = cover(record, also="zuzu")
    theirs.refresh_from_db()
    assert theirs.text == f"{'•' * len(NAME)}, a ••••, queima lixo e pneus. Fone 44 99876 5432."
    assert (theirs.name, theirs.attachments.get().file.read()) == ("Rui Dias", b"foto")
    assert theirs.readable(theirs.notes.first().text) == "•••••••••••••."  # what staff had covered stays so
    assert not search.search(Petition.objects.all(), "Zuleica").exists()
    assert dict(done.report).keys() == {"Trechos tarjados"}
    with pytest.raises(Refusal, match="Nada foi escolhido"):
        cover(record)


def test_a_note_written_after_a_redaction_can_be_covered(hers, ask, redact, cover, clerk):
    redact(ask(hers))
    history.add_note(clerk, hers.pk, f"{NAME} telefonou.")
    cover(ask(hers))
    assert not hers.notes.filter(text__contains="Zuleica").exists()


def test_ordinary_words_and_other_people_are_not_offered(make_petition, administrator):
    make_petition(
        "Maria do Socorro Silva gritou por socorro. "
        "Pedi a Lei Maria da Penha contra João Silva, na Rua Silva Jardim."
    )
    record = data_requests.file(administrator, "Maria do Socorro Silva", "", REASON).records.get()
    assert [passage.text for passage in preview_of(record).passages] == ["Maria do Socorro Silva"]


def test_the_preview_keeps_a_withheld_petitioner_covered(make_petition, validate, ask, prosecutor, client_for):
    petition = make_petition(f"Eu, Rui Tavares, denuncio {NAME}.", name="Rui Tavares", identity="withheld")
    validate(petition)
    page = client_for(prosecutor).get(reverse("requested_record_cover", args=[ask(petition).pk])).text
    assert (f"<del>{NAME}</del>" in page, "Tavares" in page) == (True, False)
    assert AuditEntry.objects.filter(action="petition.identity_revealed").count() == 1


def test_a_prosecutor_reviews_and_confirms_each_erasure(hers, theirs, administrator, prosecutor, page_for):
    request = data_requests.file(administrator, "", CPF, REASON)
    page = page_for(prosecutor)

    page.goto(request.records.get(petition=theirs).get_absolute_url())
    page.get_by_role("link", name="Tarjar os dados").click()
    page.get_by_label("Anotação:").uncheck()
    page.get_by_label("Outros trechos").fill("Zuzu")
    page.get_by_role("button", name="Atualizar a lista").click()
    expect(page.locator("del", has_text="Zuzu")).to_be_visible()
    assert violations(page) == []
    page.get_by_label("Motivo").fill(REASON)
    page.get_by_role("button", name="Tarjar em definitivo").click()
    expect(page.get_by_text("Trechos mantidos: 1")).to_be_visible()
    theirs.refresh_from_db()
    assert ("Zu" in theirs.text, theirs.notes.first().text) == (False, "Zuleica negou.")

    page.get_by_role("link", name=hers.protocol).click()
    page.get_by_role("link", name="Suprimir").click()
    expect(page.get_by_text("../zuleica.pdf")).to_be_visible()
    assert not Petition.objects.filter(redacted=True).exists()
    page.get_by_label("Motivo").fill(REASON)
    page.get_by_role("button", name="Suprimir em definitivo").click()
    expect(page.get_by_text("Anexos apagados: 1")).to_be_visible()
    assert Petition.objects.get(redacted=True) == hers
