from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone
from playwright.sync_api import expect

from petitions.imports import loading, summary, uploads
from petitions.imports.erasure import forget
from petitions.imports.models import Import, RejectedRow
from petitions.imports.preview import preview
from petitions.imports.tasks import LEASE, MAX_ATTEMPTS, delete_expired_uploads, work_on_imports
from petitions.learning.models import Run
from petitions.lib.errors import Conflict
from petitions.office.models import Role
from petitions.records.models import Identity, Petition, Source
from petitions.storage.models import FileChunk
from tests.browser import violations

FILE = """Relatório;;;
Protocolo;Data;O que houve;Área
001;03/02/2026;Falta remédio no posto.;Saúde
002;04/02/2026;Zuleica pede abrigo.;Cidadania
003;30/02/2026;Ônibus não passa.;Transportes
004;05/02/2026;Estrada sem asfalto.;Transportes
""".encode("cp1252")


@pytest.fixture
def admin(client_for, administrator):
    return client_for(administrator)


@pytest.fixture
def draft(admin, read_in_process):
    admin.post(reverse("imports"), {"file": SimpleUploadedFile("2026.csv", FILE)})
    return Import.objects.get()


@pytest.fixture
def start(admin, draft, unit):
    def post(**more):
        columns = {"external_id": 0, "received": 1, "text": 2, "area": 3}
        choices = {"unit": unit.pk, "live": False, "reviewed": False, "start": ""}
        response = admin.post(draft.get_absolute_url(), columns | choices | more, follow=True)
        draft.refresh_from_db()
        return response

    return post


def test_from_a_spreadsheet_to_a_training_run(page_for, administrator):
    page = page_for(administrator)
    page.goto(reverse("imports"))
    page.get_by_label("Planilha").set_input_files({"name": "2026.csv", "mimeType": "text/csv", "buffer": FILE})
    page.get_by_role("button", name="Enviar e ver a prévia").click()
    expect(page.get_by_text("Informe qual coluna traz o relato")).to_be_visible()
    page.get_by_label("Relato", exact=True).select_option(label="O que houve")
    expect(page.get_by_role("cell", name="Falta remédio no posto.")).to_be_visible()
    page.get_by_label("Cidadania", exact=True).select_option(label="Direitos Humanos")
    page.get_by_label("Criar uma área").check()
    page.get_by_label("Sim, promotores").check()
    expect(page.get_by_role("cell", name="Estrada sem asfalto.")).to_be_visible()
    assert violations(page) == []
    assert not Petition.objects.exists()

    page.get_by_role("button", name="Importar", exact=True).click()
    expect(page.get_by_text("tarefas longas está parado")).to_be_visible()
    work_on_imports()
    expect(page.get_by_role("cell", name="“30/02/2026” não é uma data")).to_be_visible()
    assert violations(page) == []
    stored = Petition.objects.filter(source=Source.IMPORTED_REVIEWED).values_list("external_id", "area")
    assert dict(stored) == {"001": "HEA", "002": "HUM", "004": "Transportes"}
    assert not FileChunk.objects.exists()

    page.get_by_role("button", name="Treinar e ver o resultado").click()
    page.wait_for_url(f"**{reverse('models')}")
    assert Run.objects.get().user == administrator


def test_an_unreadable_file_is_explained_and_not_kept(admin):
    response = admin.post(reverse("imports"), {"file": SimpleUploadedFile("a.csv", b"%PDF-1.4")})
    assert "não é uma tabela" in response.text
    assert not Import.objects.exists()


def test_only_the_sender_sees_a_files_content(draft, start, admin, client_for, make_user, prosecutor):
    colleague, url = client_for(make_user(Role.ADMINISTRATOR)), draft.get_absolute_url()
    assert [client.get(url).status_code for client in (colleague, client_for(prosecutor))] == [404, 403]
    start()
    work_on_imports()
    assert "Cidadania" in admin.get(url).text and "Cidadania" not in colleague.get(url).text
    rejected = reverse("import_rejected", args=[draft.pk])
    assert "Zuleica" in admin.get(rejected).getvalue().decode()
    assert colleague.get(rejected).status_code == 404


def test_a_double_click_starts_one_import(start):
    start()
    assert start(live=True).status_code == 200
    work_on_imports()
    assert list(Petition.objects.values_list("state", flat=True)) == ["history"]


def test_a_second_worker_takes_over_and_the_first_stores_no_more(draft, start, monkeypatch):
    monkeypatch.setattr(loading, "CHUNK", 1)
    start(create_areas="on")

    def stall(batch):
        work_on_imports()
        assert Petition.objects.count() == 1  # the lease still holds
        Import.objects.update(seen=timezone.now() - LEASE)
        work_on_imports()

    with pytest.raises(Conflict):
        loading.load(draft, uploads.table_of(draft), stall)
    assert Import.objects.values_list("state", "added", "repeated", "rejected").get() == ("done", 3, 0, 1)
    assert (Petition.objects.count(), RejectedRow.objects.count()) == (3, 1)


def test_undo_stops_an_import_under_way(draft, start, admin, monkeypatch):
    monkeypatch.setattr(loading, "CHUNK", 1)
    start(create_areas="on")
    with pytest.raises(Conflict):
        loading.load(draft, uploads.table_of(draft), lambda _: admin.post(reverse("import_undo", args=[draft.pk])))
    work_on_imports()
    assert "Importação desfeita" in admin.get(draft.get_absolute_url()).text
    assert not Petition.objects.exists() and not FileChunk.objects.exists()


def test_a_file_that_keeps_killing_the_worker_is_given_up(draft, start, admin):
    start()
    Import.objects.update(attempts=MAX_ATTEMPTS)
    work_on_imports()
    assert "Tente arquivos menores" in admin.get(draft.get_absolute_url()).text
    assert not FileChunk.objects.exists()


def test_a_killed_command_does_not_stay_running(run_import):
    run_import([{"text": "Falta luz."}])
    Import.objects.update(state=Import.State.LOADING, seen=timezone.now() - timedelta(minutes=3))
    delete_expired_uploads()
    assert Import.objects.get().state == Import.State.FAILED


@pytest.mark.parametrize("how", ["discarded", "abandoned", "forgotten"])
def test_an_unconfirmed_file_is_deleted(draft, admin, make_petition, how):
    if how == "discarded":
        admin.post(reverse("import_discard", args=[draft.pk]))
    elif how == "abandoned":
        Import.objects.update(created=timezone.now() - timedelta(days=4))
        delete_expired_uploads()
    else:
        forget(make_petition(), lambda text: "Zuleica" in text)
    assert not Import.objects.exists() and not FileChunk.objects.exists()


def test_rejected_rows_are_forgotten_on_request_and_in_time(start, make_petition):
    start()
    work_on_imports()
    forget(make_petition(), lambda text: "Zuleica" in text)
    assert list(RejectedRow.objects.values_list("place", flat=True)) == ["5", "6"]
    Import.objects.update(created=timezone.now() - timedelta(days=31))
    delete_expired_uploads()
    assert not RejectedRow.objects.exists()


def test_the_web_process_never_parses_the_file_and_previews_read_none_of_it(admin, unit, monkeypatch):
    monkeypatch.setattr("petitions.tables.reading._read", None)
    rows = "Falta luz.;02/03/2026;Saúde\n" * summary.SAMPLE_ROWS + "Falta gás.;02/13/2026;Cidadania\n"
    admin.post(reverse("imports"), {"file": SimpleUploadedFile("a.csv", f"Relato;Data;Área\n{rows}".encode())})
    draft = Import.objects.get()
    default_storage.delete(draft.upload.name)
    page = admin.get(draft.get_absolute_url()).text
    assert "Cidadania" in page and "02/13/2026" in page  # both from beyond the rows that a preview checks
    page = admin.post(draft.get_absolute_url(), draft.mapping | {"month_first": True}).text
    assert "O arquivo tem 2.001 linhas" in page


def test_a_draft_from_the_last_release_gets_its_preview(draft, admin):
    default_storage.delete(f"{draft.upload.name}.json")
    assert "Cidadania" in admin.get(draft.get_absolute_url()).text


def test_the_preview_counts_repeats_apart(draft, admin, run_import):
    run_import("Protocolo;Relato;Área\n001;Falta remédio no posto.;Saúde\n004;Outro relato.;\n")
    choices = {"external_id": 0, "text": 2, "ignored": 1}
    preview = admin.post(draft.get_absolute_url(), choices).context["preview"]
    assert (preview.ready, preview.repeated, preview.rejected) == (2, 1, 1)


@pytest.mark.slow
def test_a_doubtful_column_is_settled_and_rejections_come_back_with_the_choices(page_for, administrator):
    def send(content):
        page.goto(reverse("imports"))
        page.get_by_label("Planilha").set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": content})
        page.get_by_role("button", name="Enviar e ver a prévia").click()

    def start():
        page.get_by_role("button", name="Importar", exact=True).click()
        expect(page.get_by_role("heading", name="Importando")).to_be_visible()
        work_on_imports()

    page = page_for(administrator)
    file = "Relato;Área;Ocultar o nome;Acesso restrito\nMeu chefe desvia.;Saúde;Sim;Gabinete\nSem luz.;Luz;Sim;\n"
    send(file.encode())
    page.get_by_role("button", name="Importar", exact=True).click()
    expect(page.get_by_text("“Ocultar o nome” parece tratar de sigilo")).to_be_visible()
    page.get_by_label("Identidade preservada").select_option(label="Ocultar o nome")
    expect(page.get_by_text("“Acesso restrito” parece tratar de sigilo")).to_be_visible()
    page.get_by_role("checkbox", name="Acesso restrito").check()
    page.get_by_label("Sim, promotores").check()
    expect(page.get_by_role("cell", name="Identidade preservada")).to_be_visible()
    assert violations(page) == []
    start()

    rejected = page.request.get(reverse("import_rejected", args=[Import.objects.get().pk])).body()
    send(rejected.replace(b'"Luz"', b"Consumidor"))
    expect(page.get_by_label("Sim, promotores")).to_be_checked()
    start()
    stored = Petition.objects.values_list("identity", "source")
    assert list(stored) == [(Identity.WITHHELD, Source.IMPORTED_REVIEWED)] * 2


def test_the_summary_counts_live_rows_with_no_municipality(draft, unit):
    draft.unit, draft.mapping = unit, {"text": 2}
    assert preview(draft, uploads.summary_of(draft), []).unplaced == 0
    draft.live = True
    assert preview(draft, uploads.summary_of(draft), []).unplaced == 4
