import io
import json
import unicodedata
import zipfile
from contextlib import suppress
from datetime import date
from pathlib import Path
from random import Random

import pytest
import xlsxwriter
from django.utils import timezone

from petitions.imports.columns import COLUMNS
from petitions.imports.summary import Summary, summarise
from petitions.lib import limits
from petitions.lib.errors import Refusal
from petitions.records.models import Petition
from petitions.tables import read_isolated, read_table
from tests.tables.samples import cells, column, delimited, read, task, zipped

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
EXCEL_XML = """<?xml version="1.0"?><?mso-application progid="Excel.Sheet"?>
<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"
  xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet"><Worksheet ss:Name="A"><Table>
<Row><Cell><Data>Comarca</Data></Cell><Cell><Data>Data</Data></Cell><Cell><Data>Relato</Data></Cell></Row>
<Row><Cell ss:MergeDown="1"><Data>Irati</Data></Cell><Cell ss:Index="3"><Data>Falta luz.&#10;E água.</Data></Cell>
</Row><Row><Cell ss:Index="2"><Data ss:Type="DateTime">2026-02-03T00:00:00.000</Data></Cell>
<Cell><Data>Falta vaga.</Data><Comment><Data>Conferir</Data></Comment></Cell></Row>
<Row ss:Index="9"><Cell ss:MergeAcross="1"/><Cell><Data>Falta gás.</Data></Cell></Row>
</Table></Worksheet></Workbook>"""
FUZZ_ROUNDS = 25


def workbook(*sheets, prepare=lambda sheet: None):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"strings_to_formulas": False, "default_date_format": "dd/mm/yyyy"}) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 1, row)
            prepare(sheet)
    return file.getvalue()


def rezipped(data, change):
    archive, file = zipfile.ZipFile(io.BytesIO(data)), io.BytesIO()
    with zipfile.ZipFile(file, "w") as copy:
        for name in archive.namelist():
            copy.writestr(name, change(archive.read(name)))
    return file.getvalue()


def web_page(rows):
    cells = ("".join(f"<td>{cell}</td>".replace("\n", "<br>") for cell in row) for row in rows)
    return "<html><body><table>" + "".join(f"<tr>{row}</tr>" for row in cells) + "</table></body></html>"


STRAY_CELL_XLS = (FILES / "stray-cell.xls").read_bytes()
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
    "csv in a code fence": f"```csv\n{delimited([HEADER, *ROWS])}```\n",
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


def test_one_column_keeps_its_commas():
    assert column(read("Relato\nUm, dois; três\nQuatro\n"), "text") == ["Um, dois; três", "Quatro"]


@pytest.mark.parametrize("mark", ";\t,|")
def test_one_column_keeps_a_separator_that_first_comes_far_down(mark):
    table = read("Relato\n" + "Falta luz\n" * 300 + f"Declara que falta água{mark} que ninguém atende\n")
    assert (table.rows[-1].cells, table.rows[-1].problem) == (
        [f"Declara que falta água{mark} que ninguém atende"],
        "",
    )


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
        (STRAY_CELL_XLS[:-600], "danificado"),
        ((FILES / "password.xlsx").read_bytes(), "senha"),
        (b"<html><frameset><frame src='sheet001.htm'></frameset></html>", "sem tabela"),
        (zipped(notes_txt="text"), "não é uma tabela"),
        (b'[{"text": "a"},\n{"text": }]', "linha 2"),
        (b'[{"a":' * 100_000, "JSON"),
        ("Descrição\n".encode("cp1252") + "pensão\n".encode(), "codificações"),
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


@pytest.mark.parametrize("encoding", ["cp1252", "cp850", "mac_roman", "utf-8", "utf-16"])
@pytest.mark.parametrize("plain_rows", [0, 12_000])
def test_each_of_excels_encodings_keeps_the_accents(encoding, plain_rows):
    text = "Não há vaga para a criança, e a saúde dela é frágil."
    table = read(("text\n" + "Falta luz no bairro.\n" * plain_rows + text).encode(encoding))
    assert column(table, "text")[-1] == text


@pytest.mark.parametrize("broken", ["Saú".encode()[:-1] + b"...", "Saúde".encode("cp1252")])
def test_a_broken_character_spoils_only_its_row(broken):
    table = read("Relato;Órgão\nFalta água.;Agência\nFalta insulina.;".encode() + broken)
    assert table.rows[0].cells == ["Falta água.", "Agência"]
    assert [(row.number, "caractere" in row.problem) for row in table.rows] == [(2, False), (3, True)]


def test_a_web_page_keeps_its_columns_and_paragraphs():
    page = """<!-- relatório --><table><tr><td>Menu</td><td><table>
      <tr><th>Comarca</th><th>Relato</th><th>Bairro</th><th>Município</th></tr>
      <tr><td rowspan=2>Irati</td><td><p>Falta luz</p><p>Peço ajuda</p></td><td>Centro</td><td>Irati</td></tr>
      <tr><td colspan=2>Sem <b>vaga</b><div>na creche</div></td><td>Mallet</td></tr>
      <tr><td>Lapa</td><td>Faltam:<table><tr><td>insulina</td></tr></table></td><td></td><td>Lapa</td></tr>
    </table></td></tr></table>"""
    assert cells(read(page)) == [
        ["Irati", "Falta luz\n\nPeço ajuda", "Centro", "Irati"],
        ["Irati", "Sem vaga\nna creche", "", "Mallet"],
        ["Lapa", "Faltam:\ninsulina", "", "Lapa"],
    ]


def test_excel_2003_xml_skips_cells_and_merges_them():
    table = read(EXCEL_XML)
    assert [(row.number, *row.cells) for row in table.rows] == [
        (2, "Irati", "", "Falta luz.\nE água."),
        (3, "Irati", "2026-02-03T00:00:00.000", "Falta vaga."),
        (9, "", "", "Falta gás."),
    ]


def test_strict_open_xml_is_read():
    def make_strict(xml):
        for part in (b"spreadsheetml/2006/main", b"officeDocument/2006/relationships"):
            strict = b"http://purl.oclc.org/ooxml/" + part.replace(b"/2006", b"")
            xml = xml.replace(b"http://schemas.openxmlformats.org/" + part, strict)
        return xml

    assert cells(read(rezipped(SAVED_AS["xlsx"], make_strict))) == cells(read(SAVED_AS["xlsx"]))


@pytest.mark.parametrize("stray", ["Z999999", "XFD5000", "XFD1048576"])
def test_a_stray_cell_costs_no_memory(monkeypatch, stray):
    def prepare(sheet):
        sheet.write_row("B70000", ["Dois"])
        sheet.write_row("B70001", ["Três"])
        sheet.merge_range("C70000:C70001", "Saúde")
        sheet.write(stray, " ")

    monkeypatch.setattr(limits, "TABLE_MEMORY", 200 * limits.MEGABYTE)
    file = io.BytesIO(workbook([["text", "area"], ["Um"]], prepare=prepare))
    table = read_isolated(read_table, file, COLUMNS)
    assert [(row.number, *row.cells) for row in table.rows] == [
        (2, "Um", ""),
        (70000, "Dois", "Saúde"),
        (70001, "Três", "Saúde"),
    ]


def test_a_stray_cell_in_xls_costs_no_memory(monkeypatch):
    """The file has a space in IV65536, a merged cell and a hidden sheet."""
    monkeypatch.setattr(limits, "TABLE_MEMORY", 200 * limits.MEGABYTE)
    table = read_isolated(read_table, io.BytesIO(STRAY_CELL_XLS), COLUMNS)
    assert [(row.number, *row.cells) for row in table.rows] == [
        (2, "Um", "", "2026-02-03 14:30:00"),
        (60001, "Dois", "Saúde", ""),
        (60002, "7", "Saúde", "2026-02-04 00:00:00"),
    ]


def test_a_stray_cell_in_ods_costs_no_memory(monkeypatch):
    stray = b"""<table:table-row table:number-rows-repeated="999000"><table:table-cell/></table:table-row>
      <table:table-row><table:table-cell table:number-columns-repeated="1020"/>
      <table:table-cell office:value-type="string"><text:p> </text:p></table:table-cell></table:table-row>"""
    stray = stray.replace(b"\n      ", b"")
    file = rezipped(SAVED_AS["ods"], lambda xml: xml.replace(b"</table:table>", stray + b"</table:table>"))
    monkeypatch.setattr(limits, "TABLE_MEMORY", 200 * limits.MEGABYTE)
    assert column(read_isolated(read_table, io.BytesIO(file), COLUMNS), "text") == TEXTS


def test_a_mutated_file_is_read_or_refused():
    """Seeded fuzzing of every reader: nothing else is raised, and each row is as wide as the header."""
    random = Random(12)
    pieces = [
        *(bytes([byte]) for byte in b'",;\n\r{}[]<>/\x00\xff09'),
        b"null",
        b" rowspan=9",
        b"<table>",
        b"[[]]",
    ]

    def mutate(data):
        data = bytearray(data)
        for _ in range(random.randint(1, 4)):
            start = random.randrange(len(data) + 1)
            data[start : start + random.choice([0, 0, 1, 9])] = random.choice([b"", *pieces])
        return bytes(data)

    flat = "annotation_id,annotator,id,label,text\n1,1,7,HEA,Um\n2,2,7,ELD,Um\n"
    tasks = json.dumps([task("Um", {"a": {"taxonomy": [["x", "y"]]}}, {"a": {"choices": ["z"]}})])
    for sample in [*SAVED_AS.values(), EXCEL_XML, flat, tasks] * FUZZ_ROUNDS:
        data = sample if isinstance(sample, bytes) else sample.encode()
        if data.startswith(b"PK") and random.random() < 0.8:
            data = rezipped(data, lambda xml: mutate(xml) if random.random() < 0.3 else xml)
        else:
            data = mutate(data)
        with suppress(Refusal):
            table = read(data)
            assert {len(row.cells) for row in table.rows} <= {len(table.header)}
            Summary.from_json(summarise(table).to_json())
