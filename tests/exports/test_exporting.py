import csv
import io
import json
import zipfile
from datetime import datetime

import pytest
from django.conf import settings as django_settings
from django.db import transaction
from django.urls import reverse
from django.utils import timezone, translation
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from petitions.exports.columns import PROTOCOL
from petitions.office.models import AuditEntry, Role
from petitions.privacy import withholding
from petitions.records.models import Identity, Petition, Source
from petitions.records.search import search
from petitions.tables import writing

FORMATS = ["csv", "xlsx", "jsonl"]
PERSON = {"name": "Zuleica Prestes", "cpf": "529.982.247-25", "contact": "41 99876-5432"}
TOLD = "Eu, Zuleica Prestes, CPF 529.982.247-25, fone 99876-5432, peço remédio."

TRICKY = [
    "=",
    "+",
    "-",
    "@",
    "'",
    '"',
    ";",
    ",",
    "\t",
    "\r",
    "\n",
    " ",
    "_x0041",
    "_",
    "<r>",
    "</r>",
    "e\u0301",
    "😟",
]
ANY_CHARACTER = st.characters(min_codepoint=32, exclude_categories=["Cs"], exclude_characters="\ufffd")
texts = st.lists(st.sampled_from(TRICKY) | ANY_CHARACTER, min_size=1, max_size=12).map("".join).filter(str.strip)


def records(data):
    return [json.loads(line) for line in data.decode().splitlines()]


def portable(data):
    return [{name: value for name, value in record.items() if name != PROTOCOL} for record in records(data)]


def cells(data, format):
    if format == "csv":
        return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline=""), delimiter=";"))
    return (
        CalamineWorkbook.from_filelike(io.BytesIO(data)).get_sheet_by_index(0, load_merged_cells=False).to_python()
    )


@pytest.fixture
def fetch(client_for):
    def get(user, **query):
        client = client_for(user)
        client.cookies[django_settings.LANGUAGE_COOKIE_NAME] = "en"  # which must change no file
        with translation.override("pt-br"):
            return client.get(reverse("export"), {"format": "jsonl"} | query).getvalue()

    return get


@pytest.mark.parametrize("format", FORMATS)
@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(accounts=st.lists(texts, min_size=1, max_size=12))
@example(accounts=["=1+1", "'=1+1", " @x ", "<r>a</r>", "_x0041_x0042_", "_x0041\r", "a\x01b", "Total", "text"])
@example(accounts=["a" * 32_000 + "=1+1" + " " * 40_000, "😟" * 100_000, "'" * 32_001 + "="])
def test_export_then_import_changes_no_text(run_import, run_export, format, accounts):
    with transaction.atomic():
        run_import([{"id": f"-{n:03}" if n % 2 else None, "text": text} for n, text in enumerate(accounts)])
        before, file = run_export(), run_export(format)
        assert run_import(file).repeated == len(accounts)
        Petition.objects.all().delete()
        run_import(file)
        assert [record["text"] for record in records(before)] == accounts
        assert portable(run_export()) == portable(before)
        transaction.set_rollback(True)
    if format != "jsonl":
        assert max(len(cell.encode("utf-16-le")) // 2 for row in cells(file, format) for cell in row) <= 32_767


@pytest.mark.parametrize("format", FORMATS)
def test_export_then_import_keeps_the_record(run_import, run_export, make_petition, format):
    details = {"priorities": ["over_80", "disability"], "unsafe_to_contact": True, "clerk_area_id": "ELD"}
    decided = make_petition(TOLD, identity=Identity.WITHHELD, secret=True, urgent=True, **PERSON, **details)
    decided.change(area_id="HEA", source=Source.BLIND, secondary_areas=["ELD", "DIS"], municipality="Irati")
    make_petition(external_id="007").change(area_id="FAM", source=Source.AUTOMATIC)
    before, file = portable(run_export()), run_export(format)
    Petition.objects.all().delete()
    run_import(file)

    assert portable(run_export()) == [
        before[0] | {"state": "history", "source": "imported_reviewed"},
        before[1] | {"state": "history", "secret": True, "secret_until_screened": True},
    ]
    assert Petition.objects.get(external_id="007").imported_area is None  # or a model would learn from itself


@pytest.mark.parametrize("format", FORMATS)
def test_what_was_covered_by_hand_stays_covered(run_import, run_export, make_petition, prosecutor, format):
    petition = make_petition("Quem me contou foi o Alemão, do box #3 | fundos.")
    for passage in ("Alemão", "box #3 | fundos"):
        withholding.cover(prosecutor, petition.pk, passage)
    file = run_export(format)
    assert records(run_export("jsonl", "--masked"))[0]["covered"] == []
    Petition.objects.all().delete()
    run_import(file)

    assert Petition.objects.get().readable_text == f"Quem me contou foi o {'•' * 6}, do {'•' * 15}."
    assert not search(Petition.objects.all(), "Alemão")


def test_no_cell_is_a_formula(run_import, run_export):
    run_import(
        [{"id": "=1", "text": text, "cidade": "@x"} for text in ["=A1"]] + [{"text": " +1"}, {"text": "\t-1"}]
    )
    data = run_export("csv")
    assert data.startswith(b"\xef\xbb\xbf")
    assert not [cell for row in cells(data, "csv") for cell in row if cell.lstrip().startswith(tuple("=+-@"))]
    assert b"<f>" not in zipfile.ZipFile(io.BytesIO(run_export("xlsx"))).read("xl/worksheets/sheet1.xml")


def test_rows_past_a_sheet_go_on_in_the_next(run_import, run_export, monkeypatch):
    monkeypatch.setattr(writing, "SHEET_ROWS", 3)
    run_import([{"text": f"Relato {n}."} for n in range(5)])
    data = run_export("xlsx")
    assert (len(cells(data, "xlsx")), run_import(data).repeated) == (3, 5)


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_an_empty_list_gives_the_header(run_export, format):
    assert [row[-1] for row in cells(run_export(format), format)] == ["text"]


def test_people_export_what_they_may_read_and_asked_for(fetch, make_petition, make_user, other_unit, prosecutor):
    plain, secret = make_petition(), make_petition("Falta merenda.", secret=True)
    make_petition(by=make_user(Role.CLERK, units=[other_unit]))
    colleague = make_user(Role.CLERK)

    assert [record[PROTOCOL] for record in records(fetch(colleague))] == [plain.protocol]
    assert [record[PROTOCOL] for record in records(fetch(prosecutor, q="merenda"))] == [secret.protocol]
    taken = AuditEntry.objects.filter(action="read.exported").values_list("user", "petition_id")
    assert set(taken) == {(colleague.pk, plain.pk), (prosecutor.pk, secret.pk)}


def test_a_bad_filter_is_refused_and_other_roles_get_nothing(client_for, clerk, manager, administrator):
    assert client_for(clerk).get(reverse("export"), {"since": "ontem"}).status_code == 409
    assert [client_for(user).get(reverse("export")).status_code for user in (manager, administrator)] == [403, 403]


@pytest.mark.parametrize(("identity", "masked"), [("withheld", ""), ("withheld", "on"), ("identified", "on")])
def test_identity_stays_out(fetch, make_petition, prosecutor, identity, masked):
    make_petition(TOLD, identity=identity, **PERSON)
    data = fetch(prosecutor, masked=masked, format="csv").decode()
    assert "peço remédio" in data
    assert not [part for part in ("Zuleica", "Prestes", "529.982", "99876") if part in data]


def test_a_blind_petition_gives_no_hint(fetch, make_petition, give_suggestion, prosecutor, clerk):
    give_suggestion(make_petition(blind=True, clerk_area_id="ELD"))
    assert not [hint for hint in ("HEA", "Saúde", "ELD", "Idosa") if hint in fetch(prosecutor).decode()]
    assert records(fetch(clerk))[0]["clerk_area"] == "ELD"


def test_the_operator_sees_everything_and_is_audited(run_export, make_petition):
    make_petition(TOLD, identity=Identity.WITHHELD, secret=True, **PERSON)
    make_petition()
    (record,) = records(run_export("jsonl", "--filter", "only=secret"))
    assert (record["text"], record["name"], record["area"]) == (TOLD, PERSON["name"], None)
    assert AuditEntry.objects.get(action="export.made").details["count"] == 1


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_staff_read_portuguese_which_imports_back(
    fetch, run_import, run_export, make_petition, prosecutor, format
):
    details = {"priorities": ["over_80", "disability"], "unsafe_to_contact": True, "clerk_area_id": "ELD"}
    decided = make_petition("=1 é pouco. " * 4000, channel="email", urgent=True, secret=True, **PERSON, **details)
    decided.change(area_id="HEA", source=Source.BLIND, secondary_areas=["ELD", "DIS"], outcome="guidance")
    decided.change(received=timezone.make_aware(datetime(2026, 2, 3, 14, 30, 5, 123_456)))
    before, file = portable(run_export()), fetch(prosecutor, format=format)
    row = dict(zip(*cells(file, format), strict=True))
    assert (row["Situação"], row["Canal"], row["Área"]) == ("Aguardando validação", "E-mail", "Saúde")
    assert row["Recebido em"] == "03/02/2026 14:30:05"
    assert not [cell for cell in [*row, *row.values()] if "_" in cell or "ELD" in cell]
    Petition.objects.all().delete()
    run_import(file)
    changed = {"state": "history", "source": "imported_reviewed", "received": "2026-02-03T14:30:05-03:00"}
    assert portable(run_export()) == [before[0] | changed]


@pytest.mark.parametrize("format", FORMATS)
def test_a_masked_export_doubles_no_row(fetch, run_import, run_export, make_petition, prosecutor, format):
    make_petition(TOLD, **PERSON)
    make_petition(TOLD, external_id="7", identity=Identity.WITHHELD, **PERSON)
    files = [run_export(format, "--masked"), fetch(prosecutor, format=format)]
    assert [run_import(file).repeated for file in files] == [2, 2]
    Petition.objects.update(created=timezone.now(), external_id=None)  # as in another office, with the same ids
    assert [run_import(files[0]).added for _ in range(2)] == [2, 0]
