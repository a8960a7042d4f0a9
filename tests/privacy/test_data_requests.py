import io
import json
import zipfile
from datetime import date, timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.core.exceptions import PermissionDenied
from django.http import Http404
from django.urls import reverse
from django.utils import timezone

from petitions.intake import amendment
from petitions.lib.errors import Refusal
from petitions.office.models import AuditEntry, Role
from petitions.privacy import data_requests, disclosure, erasure
from petitions.privacy.models import DataRequest
from petitions.privacy.subjects import Subject, records_of, subject_of
from petitions.records import history, search
from petitions.records.models import Attachment, Petition, SearchEntry
from petitions.records.models.search import Reindexing
from tests.privacy.conftest import CPF, NAME, REASON

OTHER_CPF = "111.444.777-35"


def test_a_person_is_found_by_cpf_or_name_in_any_spelling_and_any_role(make_petition, clerk):
    own = [
        make_petition(name="ZULEICA CONCEICAO BRAGA"),
        make_petition(name="Zuleica B.", cpf="52998224725"),
        make_petition(name=NAME, identity="withheld"),
        make_petition(cpf=CPF, identity="withheld", secret=True),
        amendment.amend(clerk, make_petition(name=NAME, cpf=CPF).pk, 0, identity="anonymous"),
    ]
    named = [
        make_petition("Minha vizinha zuleica da conceicao braga está sem remédio."),
        make_petition("A titular do CPF 529 982 247 25 está sem remédio."),
        make_petition("Escrevo por Zuleica Conceição Braga.", name="Rui Dias", identity="withheld"),
        make_petition("A titular do CPF 529.982.247/25 está sem remédio."),
        make_petition(name="Rui Dias", contact="zuleica_conceicao_braga@exemplo.com"),
        make_petition(name="Rui Dias", contact="zuleicaconceicaobraga@exemplo.com"),
        make_petition(f"Escrevo por {NAME}.", identity="anonymous"),
        noted := make_petition(),
        attached := make_petition(),
    ]
    Attachment.objects.create(petition=attached, uploaded_by=clerk, filename="RG_ZuleicaConceicaoBraga.pdf")
    history.add_note(clerk, noted.pk, f"Veio com {NAME}.")
    make_petition(name=NAME, cpf=OTHER_CPF)
    make_petition("Zuleica mora em Braga, na rua da Conceição.", name="Zuleica Braga Neto")
    assert records_of(Subject(NAME, CPF)) == {p.pk: True for p in own} | {p.pk: False for p in named}


def test_a_cpf_alone_also_finds_the_name_and_contacts_that_it_goes_with(make_petition, administrator):
    plain = make_petition(cpf=CPF)
    withheld = make_petition(name=NAME, cpf=CPF, contact="(44) 99876-5432, zu@x.example", identity="withheld")
    by_name = make_petition(name=NAME)
    named = [make_petition(f"Venho denunciar: {who}.") for who in (NAME, "tel. 44998765432", "zu@x.example")]
    make_petition("Venho denunciar: suzu@x.example.")

    request = data_requests.file(administrator, "", CPF, REASON)

    found = {record.petition: record.own for record in request.records.all()}
    assert found == dict.fromkeys([plain, withheld, by_name], True) | dict.fromkeys(named, False)
    # Showing the petition found by name would tell the filer of the withheld one.
    assert (
        [record.petition for record in data_requests.shown_to_filer(request.filed_by, request)],
        request.person,
    ) == (
        [plain],
        CPF,
    )


def test_a_person_is_found_while_the_index_is_being_rebuilt(make_petition):
    petition = make_petition(f"Venho denunciar {NAME}.")
    SearchEntry.objects.update(terms="")
    Reindexing.objects.create(up_to=petition.pk)
    assert records_of(Subject(NAME, "")) == {petition.pk: False}


def test_the_fifteen_days_run_from_the_requests_own_date(submit):
    today = timezone.localdate()
    assert "no futuro" in submit("data_request_add", name=NAME, reason=REASON, received=today + timedelta(days=1))
    page = submit("data_request_add", name=NAME, reason=REASON, received=today - timedelta(days=16))
    assert (DataRequest.objects.get().due, "Prazo vencido" in page) == (today - timedelta(days=1), True)


@pytest.mark.parametrize("fields", [{}, {"name": "Zuleica"}, {"name": "da e"}, {"cpf": "123"}])
def test_a_request_needs_a_full_name_or_a_valid_cpf(submit, fields):
    submit("data_request_add", reason=REASON, received=timezone.localdate(), **fields)
    assert not DataRequest.objects.exists()


def test_the_administrator_sees_the_same_page_whether_or_not_restricted_records_exist(
    admin, submit, make_petition
):
    plain = make_petition(name=NAME)
    make_petition(name=NAME, secret=True)
    make_petition(name=NAME, identity="withheld")
    make_petition(f"Venho denunciar {NAME}.")
    submit("data_request_add", name=NAME, reason=REASON, received=timezone.localdate())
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
    erasures = (lambda *args: erasure.redact(*args, ""), lambda *args: erasure.cover(*args, "", []))
    for act in (disclosure.export, data_requests.keep, *erasures):
        with pytest.raises(PermissionDenied):
            act(administrator, record.pk, REASON)
        with pytest.raises(Http404):
            act(outsider, record.pk, REASON)
    previews = [reverse(f"requested_record_{kind}", args=[record.pk]) for kind in ("cover", "redact")]
    for url in (record.get_absolute_url(), record.request.get_absolute_url(), *previews):
        assert client_for(outsider).get(url).status_code == 404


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


def test_a_copy_leaves_the_record_waiting_unless_it_was_all_that_was_asked(hers, ask, prosecutor, client_for):
    record = ask(hers)
    disclosure.export(prosecutor, record.pk, REASON).close()
    assert data_requests.pending_for(prosecutor).get().copied

    disclosure.export(prosecutor, record.pk, REASON, only_copy=True).close()
    assert not data_requests.pending_for(prosecutor).exists()
    assert record.request.get_absolute_url() in client_for(prosecutor).get(reverse("data_requests")).text
    with pytest.raises(Refusal, match="já foi respondido"):
        data_requests.keep(prosecutor, record.pk, REASON)


def test_someone_who_is_only_named_gets_no_copy(make_petition, ask, prosecutor):
    with pytest.raises(Refusal):
        disclosure.export(prosecutor, ask(make_petition(f"Venho denunciar {NAME}.")).pk, REASON)


def test_rectifying_changes_the_record_and_the_index_and_needs_a_reason(hers, ask, prosecutor, client_for):
    url = reverse("requested_record_rectify", args=[ask(hers).pk])
    typed = {"revision": hers.revision, "name": "Zuleica Braga Tavares", "cpf": CPF, "text": hers.text}
    same = typed | {"name": NAME, "contact": hers.contact, "reason": REASON}
    assert "Nada foi alterado" in client_for(prosecutor).post(url, same).text
    client_for(prosecutor).post(url, typed)
    assert not search.search(Petition.objects.all(), "Tavares").exists()
    client_for(prosecutor).post(url, typed | {"reason": "Certidão de casamento."})
    assert search.search(Petition.objects.all(), "Tavares").get() == hers
    assert not data_requests.pending_for(prosecutor).exists()


def test_rectifying_a_withheld_petition_changes_only_what_was_edited(make_petition, ask, prosecutor):
    petition = make_petition(f"Eu, {NAME}, estou sem remédio.", name=NAME, cpf=CPF, identity="withheld")
    shown = {"name": NAME, "cpf": CPF, "text": petition.text}
    data_requests.rectify(prosecutor, ask(petition).pk, 0, REASON, **shown, contact="41 99999-0000")
    assert [row.field for row in petition.earlier_texts.all()] == ["contact"]
    assert Petition.objects.get().screened


def test_closing_does_not_drop_a_record_that_still_awaits_its_prosecutor(
    make_petition, ask, admin, submit, prosecutor
):
    record = ask(make_petition(name=NAME, secret=True))
    assert "Zuleica" not in submit("data_request_close", record.request_id)
    assert "Zuleica" not in admin.get(record.request.get_absolute_url()).text
    assert data_requests.pending_for(prosecutor).get().request.name == NAME
    data_requests.keep(prosecutor, record.pk, "Homônima.")
    assert DataRequest.objects.get().person == ""


def test_closing_covers_a_name_that_only_the_requests_own_words_gave(administrator):
    request = data_requests.file(administrator, "", CPF, "A sra. Genoveva Zanetti pede a exclusão.")
    data_requests.close(administrator, request.pk)
    reason = DataRequest.objects.get().reason
    assert ("Genoveva" in reason, "Zanetti" in reason, reason.endswith("pede a exclusão.")) == (False, False, True)


def test_an_upgrade_reopens_what_was_left_half_done(hers, make_petition, administrator, prosecutor):
    make_petition(f"A titular do CPF {CPF} queima lixo.")
    still_open, closed = (data_requests.file(administrator, "", CPF, f"Pedido de {NAME}.") for _ in range(2))
    for request in (still_open, closed):  # as 1.0.0 left them
        request.records.filter(own=True).update(answer="exported")
        request.records.filter(own=False).update(answer="covered")
    DataRequest.objects.update(aliases=[], created="2026-03-02T01:00Z")
    DataRequest.objects.filter(pk=closed.pk).update(closed=timezone.now(), cpf="")

    import_module("petitions.privacy.migrations.0004_update_requests").update_requests(apps, None)

    still_open, closed = DataRequest.objects.order_by("pk")
    assert (still_open.received, subject_of(still_open).names) == (date(2026, 3, 1), [NAME])
    assert set(data_requests.pending_for(prosecutor)) == set(still_open.records.all())
    assert ("Zuleica" in closed.reason, closed.aliases) == (False, [])
