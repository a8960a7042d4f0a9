import io
import json
import unicodedata
import zipfile
from datetime import date
from pathlib import Path

import pytest
import xlsxwriter
from django.utils import timezone

from petitions.imports.columns import COLUMNS
from petitions.lib import limits
from petitions.lib.errors import Refusal
from petitions.records.models import Petition
from petitions.tables import read_table

FILES = Path(__file__).parent / "files"
TEXTS = [
    "Falta remédio; o posto diz que “não há previsão”.",
    'Pede vaga.\nÉ a 47ª da "fila".',
    "=SOMA(A1) veio no boleto – em dobro.",
]
EXPECTED = [
    ("000123", date(2026, 2, 3), TEXTS[0], "HEA", "Maringá"),
    ("000124", date(2026, 2, 13), TEXTS[1], "EDU", "São José"),
    ("000125", date(2026, 2, 14), TEXTS[2], None, "Irati"),
]
HEADER = ["Nº Protocolo", "Data", "Descrição do Fato", "Área de Atuação", "Município"]
ROWS = [
    ["000123", "03/02/2026", TEXTS[0], "Saúde ", "Maringá"],
    ["000124", "13/02/2026", TEXTS[1], "EDUCACAO", "São José"],
    ["000125", "14/02/2026", TEXTS[2], "", "Irati"],
]
REPORT = [["Relatório de atendimentos"], ["Data:", "01/03/2026"], [], HEADER, ROWS[0], [""] * 5, *ROWS[1:]]
OBJECTS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def delimited(rows, separator=";", end="\r\n"):
    def cell(text):
        return '"{}"'.format(text.replace('"', '""')) if set(text) & {separator[0], '"', "\n"} else text

    return "".join(separator.join(map(cell, row)) + end for row in rows)


def workbook(*sheets, prepare=lambda sheet: None):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"strings_to_formulas": False, "default_date_format": "dd/mm/yyyy"}) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 1, row)
            prepare(sheet)
    return file.getvalue()


def zipped(**members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name.replace("_", "."), content)
    return file.getvalue()


def web_page(rows):
    cells = ("".join(f"<td>{cell}</td>".replace("\n", "<br>") for cell in row) for row in rows)
    return "<html><body><table>" + "".join(f"<tr>{row}</tr>" for row in cells) + "</table></body></html>"


def read(content):
    return read_table(io.BytesIO(content if isinstance(content, bytes) else content.encode()), COLUMNS, ["text"])


def column(table, name):
    return [table.values(row)[name] for row in table.rows if not row.problem]


SAVED_AS = {
    "commas": delimited([HEADER, *ROWS], ",", "\n"),
    "spaces after commas": delimited([HEADER, *ROWS], ", "),
    "old Mac line ends": delimited([HEADER, *ROWS], end="\r"),
    "Windows-1252 report": delimited([*REPORT, ["Total", "3"]]).encode("cp1252"),
    "byte-order mark": delimited([["sep=;"], HEADER, *ROWS]).encode("utf-8-sig"),
    "Excel's Unicode text": delimited(REPORT, "\t").encode("utf-16"),
    "decomposed accents": unicodedata.normalize("NFD", delimited(REPORT)),
    "header on each page": delimited([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "guarded zeros": delimited(REPORT).replace("000123", '="000123"').replace("000124", "'000124"),
    "reversed columns": delimited([row[::-1] for row in (HEADER, *ROWS)]),
    "xlsx": workbook([["Capa"]], [HEADER, *([r[0], e[1], *r[2:]] for r, e in zip(ROWS, EXPECTED, strict=True))]),
    "a sheet a month": workbook([HEADER, ROWS[0]], [["Fevereiro"], HEADER, *ROWS[1:]]),
    "xls": (FILES / "history.xls").read_bytes(),
    "ods": (FILES / "history.ods").read_bytes(),
    "web page named xls": web_page(REPORT).encode("cp1252"),
    "json": json.dumps(OBJECTS, indent=2),
    "json under a key": json.dumps({"count": 3, "results": OBJECTS}),
    "jsonl in UTF-16": "\r\n\r\n".join(json.dumps(each, ensure_ascii=False) for each in OBJECTS).encode("utf-16"),
    "jsonl in a code fence": "```json\n{}\n```\n".format("\n".join(map(json.dumps, OBJECTS))),
    "doccano": zipped(all_jsonl="\n".join(
        json.dumps({"id": n, "protocolo": r[0], "data": r[1], "text": r[2], "label": r[3].split(), "cidade": r[4]})
        for n, r in enumerate(ROWS)
    )),
}  # fmt: skip


@pytest.mark.once
@pytest.mark.parametrize("form", SAVED_AS)
def test_every_form_gives_the_same_petitions(run_import, form):
    run_import(SAVED_AS[form])
    assert [
        (p.external_id, timezone.localdate(p.received), p.text, p.area_id, p.municipality)
        for p in Petition.objects.order_by("pk")
    ] == EXPECTED


def test_label_studio_gives_only_what_people_chose():
    def chose(label, **more):
        return {"result": [{"type": "choices", "from_name": "tipo", "value": {"choices": [label]}}], **more}

    annotations = [
        [chose("Saúde"), chose("Saúde")],
        [chose("Saúde", was_cancelled=True)],
        [chose("Saúde"), chose("Família")],
        [chose("Saúde"), chose("Família", ground_truth=True)],
    ]
    tasks = [
        {"id": 9, "data": {"text": "x"}, "annotations": a, "predictions": [chose("Cível")]} for a in annotations
    ]
    table = read(json.dumps(tasks))
    assert column(table, "area") == ["Saúde", "", "Saúde#Família", "Família"]
    assert "external_id" not in table.mapping


def test_one_column_keeps_its_commas():
    assert column(read("Relato\nUm, dois; três\nQuatro\n"), "text") == ["Um, dois; três", "Quatro"]


def test_a_known_word_among_the_data_is_not_the_header():
    table = read("Tipo;O que houve\nElogio;Bom atendimento\nDenúncia;Falta luz\n")
    assert (table.header, len(table.rows)) == (["Tipo", "O que houve"], 2)


def test_a_column_without_a_name_is_nothing():
    assert read(",text,\n0,Falta luz,\n").mapping == {"text": 1}


def test_a_single_object_is_one_row_whatever_lists_it_has():
    assert column(read('{"relato": "Falta luz", "anexos": [{"id": 1}]}'), "text") == ["Falta luz"]


def test_a_file_without_a_header_loses_no_row():
    table = read(f"1;{'Falta luz. ' * 10}\n2;Falta água\n")
    assert (table.header, len(table.rows)) == (["Coluna 1", "Coluna 2"], 2)


def test_a_stray_quote_spoils_only_its_row():
    table = read('id;text\n1;"Socorro\n2;Falta luz\n3;"Falta\nágua"\n')
    assert [(row.number, "aspas" in row.problem) for row in table.rows] == [(2, True), (3, False), (4, False)]
    assert column(table, "text") == ["Falta luz", "Falta\nágua"]


def test_rows_that_are_too_wide_or_cut_short_are_not_trusted():
    table = read("id,text,area,city\n1,Um, dois,HEA,Irati\n2,Três,HEA\n3,Quatro,,Irati\n4,Cinc")
    assert [bool(row.problem) for row in table.rows] == [True, False, False, True]


def test_a_merged_cell_holds_for_each_of_its_rows():
    rows = [["text", "area"], ["Um"], ["Dois"], ["Três"]]
    table = read(workbook(rows, prepare=lambda sheet: sheet.merge_range(1, 2, 2, 2, "Saúde")))
    assert column(table, "area") == ["Saúde", "Saúde", ""]


def test_a_sheet_that_is_not_read_is_mentioned():
    table = read(workbook([["text"], ["Um"]], [["Mês", "Soma"], ["Maio", 4]]))
    assert table.notes == ["A aba “Sheet2” tem outras colunas e não foi lida."]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "vazio"),
        (b"\n \n", "vazio"),
        (b"%PDF-1.7 text", "não é uma tabela"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "não é uma tabela"),
        (workbook([HEADER])[:900], "danificado"),
        (zipped(notes_txt="text"), "não é uma tabela"),
        (b'[{"text": "a"},\n{"text": }]', "linha 2"),
        (b'[{"a":' * 100_000, "JSON"),
        ("text\nsaúde\n".encode() + "pensão\n".encode("cp1252"), "codificações"),
        (";".join(f"c{n}" for n in range(1001)), "1000 colunas"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_what_cannot_be_read_is_refused_with_its_cause(content, cause):
    with pytest.raises(Refusal, match=cause):
        read(content)


@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [
        ("TABLE_BYTES", 1000, "limite"),
        ("TABLE_UNZIPPED_BYTES", 1000, "Descompactado"),
        ("TABLE_ROWS", 2, "linhas"),
    ],
)
def test_limits(monkeypatch, limit, value, cause):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(Refusal, match=cause):
        read(SAVED_AS["xlsx"])
