import io
from datetime import datetime

import pytest
from django.core.management import call_command
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from petitions.imports import loading
from petitions.imports.models import Import
from petitions.imports.rows import RowReader
from petitions.lib.errors import Refusal
from petitions.office.actors import SYSTEM
from petitions.office.area_names import AreaFinder
from petitions.office.models import Area, Municipality
from petitions.records import history
from petitions.records.models import Alert, Channel, Identity, Petition, Reason, Source, State
from petitions.records.search import search
from petitions.review import labelling
from petitions.routing import forwarding
from petitions.routing.models import Rule
from petitions.tables.dates import parse_date

THREAT = "O ex-marido disse que vai me matar hoje."


def counts():
    batch = Import.objects.first()
    return batch.added, batch.repeated, batch.rejected


def test_history_is_searchable_and_secret_and_starts_nothing(run_import, prosecutor):
    run_import([{"text": THREAT, "label": "Criminal"}])
    petition = search(Petition.objects.all(), "maridos").get()
    assert (petition.state, petition.source, petition.due) == (State.HISTORY, Source.IMPORTED, None)
    assert (petition.secret, petition.secret_reason, petition.urgent) == (True, Reason.UNSCREENED, False)
    assert not Alert.objects.exists()


def test_an_area_made_secret_during_an_import_covers_the_rows_still_to_come(run_import, monkeypatch):
    read = RowReader.read

    def read_late(reader, row):
        Area.objects.filter(pk="HEA").update(secret=True)
        return read(reader, row)

    monkeypatch.setattr(RowReader, "read", read_late)
    run_import([{"text": "Falta remédio.", "area": "HEA"}])
    assert Petition.objects.get().secret_reason == Reason.AREA


def test_live_rows_join_the_queue_with_alerts_and_a_clock(run_import, prosecutor):
    run_import([{"text": THREAT}], "--live")
    petition = Petition.objects.get()
    assert (petition.state, petition.urgent, petition.days_left) == (State.WAITING, True, 30)
    assert Alert.objects.get().user == prosecutor


def test_reviewed_labels_are_marked_so(run_import):
    run_import([{"text": "Falta remédio.", "area": "HEA"}, {"text": "Sem área."}], "--reviewed")
    assert list(Petition.objects.order_by("pk").values_list("source", flat=True)) == [Source.IMPORTED_REVIEWED, ""]


def test_importing_twice_adds_nothing_and_equal_rows_are_all_kept(run_import):
    rows = [{"text": "Vide anexo."}, {"text": "Vide anexo."}, {"id": "7", "text": "Falta luz."}]
    run_import(rows)
    assert counts() == (3, 0, 0)
    run_import([*rows, {"text": "Falta água."}])
    assert (counts(), Petition.objects.count()) == ((1, 3, 0), 4)


def test_rows_without_a_number_are_not_doubled_by_another_area_mapping(run_import):
    rows = [{"text": "Vide anexo.", "area": label} for label in ("Outros", "Cidadania", "Saúde")]
    with pytest.raises(Refusal):
        run_import(rows, "--area", "Cidadania=HUM")
    assert counts() == (2, 0, 1)
    with pytest.raises(Refusal):
        run_import(rows, "--area", "Cidadania=CIV", "--area", "Outros=CON")
    assert counts() == (1, 1, 1)
    run_import(rows, "--column", "area=")
    assert sorted(Petition.objects.values_list("area", flat=True)) == ["CON", "HEA", "HUM"]


def test_a_number_that_lost_its_zeros_is_still_a_repeat(run_import):
    run_import("id;text\n000123;Falta luz.\n45;Falta água.\n007;Falta gás.")
    run_import("id;text\n123;Falta luz.\n0045;Falta água.\n7;Outro relato.")
    assert counts() == (1, 2, 0)
    run_import("id;text\n123.0;Falta luz.\n45.0;Falta água.")
    assert counts() == (0, 2, 0)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"id": "1", "text": "Outro relato."}, "outro relato"),
        ({"id": "1", "text": "Falta luz.", "area": "HEA"}, "mantido como está"),
        ({"text": " "}, "vazio"),
        ({"text": "a\x00b"}, "nulo"),
        ({"text": "a\ud800b"}, "conteúdo de um arquivo"),
        ({"text": "a" * 100_001}, "100.000"),
        ({"text": "Falta água.", "area": "Patrimônio"}, "“Patrimônio” é desconhecida ou ambígua"),
        ({"text": "Falta água.", "area": ["Saúde", "Idoso"]}, "mais de uma área"),
        ({"text": "Falta água.", "data": "31/02/2026"}, "“31/02/2026” não é uma data"),
        ({"text": "Falta água.", "data": "03/02/62"}, "futuro"),
        ({"text": "Falta água.", "data": "01/01/1900"}, "antiga demais"),
        ({"text": "Falta água.", "id": "1,23E+15"}, "arredondou"),
        ({"text": "Falta água.", "sigilo": "talvez"}, "“talvez”"),
        ({"text": "Falta água.", "cidade": "x" * 101}, "até 100"),
        ("texto solto", "objeto JSON"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_bad_row_is_named_with_its_cause_and_the_others_are_stored(run_import, row, cause):
    with pytest.raises(Refusal, match="ficaram de fora"):
        run_import([{"id": "1", "text": "Falta luz."}, row, {"id": "3", "text": "Falta ônibus."}])
    (line,) = (line for line in run_import.errors.getvalue().splitlines() if line.startswith("Linha"))
    assert line.startswith("Linha 2: ") and cause in line
    assert list(Petition.objects.order_by("pk").values_list("text", flat=True)) == ["Falta luz.", "Falta ônibus."]


def test_rejected_rows_can_be_corrected_and_imported(run_import, tmp_path):
    with pytest.raises(Refusal):
        run_import("Relato;Área\nFalta luz.;Consumidor\n=Falta água.;Social\n", "--rejected", tmp_path / "r.csv")
    rejected = (tmp_path / "r.csv").read_text()
    assert '"\'=Falta água."' in rejected
    run_import(rejected.replace('"Social"', "INSS"))
    assert Petition.objects.latest("pk").text == "=Falta água."
    assert Petition.objects.latest("pk").area_id == "SOC"


def test_unknown_labels_can_be_mapped_dropped_or_made_areas(run_import):
    labels = ["Cidadania", "Outros", "Minas e Energia", "MINAS E ENERGIA", "Saúde"]
    rows = [{"text": f"Relato {n}.", "label": label} for n, label in enumerate(labels)]
    batch = run_import(rows, "--create-areas", "--area", "Cidadania=HUM", "--area", "Outros=")
    areas = list(Petition.objects.order_by("pk").values_list("area", flat=True))
    assert areas == ["HUM", None, "Minas e Energia", "Minas e Energia", "HEA"]
    assert batch.new_areas == ["Minas e Energia"]


@pytest.mark.once
def test_areas_as_people_spell_them(office):
    find = AreaFinder().find
    spelled = {
        "hea": "HEA", "Direito à Saúde": "HEA", "12480 - Saúde": "HEA", "FAM - Direito de Família": "FAM",
        "INF. E JUV.": "CHI", "Direitos Humanos": "HUM", "Direito do Trabalho": "LAB", "Idoso#Pessoa Idosa": "ELD",
    }  # fmt: skip
    assert {label: find(label) for label in spelled} == spelled
    for ambiguous in ("Meio Ambiente e Urbanismo", "Plano de Saúde", "Mulher", "Direito", "12480", "PP", ""):
        assert find(ambiguous) is None


@pytest.mark.parametrize(
    "cell",
    [
        *("03/02/2026 14:30", "3.2.26 14h30", "2026-02-03T17:30:00Z", "2026/02/03 14:30:00", "46056,6041667"),
        *("3 de fevereiro de 2026 às 14:30", "Feb 3, 2026 2:30 PM", "03-fev-2026 14:30:00.000"),
        *("Terça-feira, 3 de Fevereiro de 2026 - 14:30", "ter., 03/02/2026 14h30min", "3º de fev. de 2026 14h30"),
        *("Tue, 03 Feb 2026 17:30:00 +0000", "03/02/2026 14:30 BRT", "3 FEVEREIRO 26, 14:30", "2026-fev-03 14:30"),
    ],
)
def test_dates(cell):
    assert parse_date(cell) == timezone.make_aware(datetime(2026, 2, 3, 14, 30))


@pytest.mark.parametrize("cell", ["02/13/2026", "sexta, 02/13/2026", "ontem", "fev/2026", "03/02", "31 fev 2026"])
def test_what_is_not_a_whole_date_is_not_guessed(cell):
    assert parse_date(cell) is None


@given(st.lists(st.sampled_from([*"0123/-.:, hT+º", "99", "2026", "fev", "de", "às", "pm", "seg", "٣", "²"])))
@settings(max_examples=300)
def test_any_cell_is_a_date_or_none(pieces):
    moment = parse_date("".join(pieces))
    assert moment is None or (timezone.is_aware(moment) and 1900 <= moment.year <= 2100)


def test_dates_with_the_month_first_are_asked_about_before_anything_is_stored(run_import):
    file = "text;data\nUm;02/03/2026\nDois;02/13/2026\n"
    with pytest.raises(Refusal, match=r"02/13/2026.*--dates"):
        run_import(file)
    assert not Petition.objects.exists()
    run_import(file, "--dates", "month-first")
    assert timezone.localdate(Petition.objects.get(text="Um").received).month == 2


def test_a_municipality_is_found_with_its_state(run_import):
    for name in ("Maringá", "Bom Jesus", "Bom Jesus/SC"):
        Municipality.objects.create(name=name, comarca=name)
    spelled = {
        **dict.fromkeys(["Maringá/PR", "Maringá - PR", "Maringá (PR)", "MARINGA-PR", "maringá, pr."], "Maringá"),
        **{"Bom Jesus - SC": "Bom Jesus/SC", "Maringá do Sul": "", "Sarandi/PR": ""},
    }
    run_import([{"text": name, "cidade": name} for name in spelled])
    assert dict(Petition.objects.values_list("text", "comarca")) == spelled
    assert Petition.objects.filter(municipality="Maringá").count() == 5


def test_personal_columns(run_import):
    run_import("Relato;Nome;CPF;Identidade preservada;Sigilo;Canal\nSou Zuleica.;Zuleica;1234567890;Sim;S;Balcão")
    petition = Petition.objects.get()
    assert (petition.cpf, petition.identity, petition.channel) == (
        "012.345.678-90",
        Identity.WITHHELD,
        "in_person",
    )
    assert petition.secret_reason == Reason.PERSON
    assert not search(Petition.objects.all(), "Zuleica").exists()


def test_what_a_spreadsheet_did_to_a_number_is_not_stored(run_import):
    run_import("Protocolo;Relato;CPF\n#REF!;Falta luz.;1.234.567.890\n#REF!;Falta água.;#VALOR!")
    assert set(Petition.objects.values_list("external_id", "cpf")) == {(None, "012.345.678-90"), (None, "")}


def test_columns_and_unit_can_be_named(run_import, other_unit):
    file = "O que houve;Assunto\nFalta luz.;Poste\n"
    with pytest.raises(Refusal, match=other_unit.name):
        run_import(file)
    with pytest.raises(Refusal, match=r"O que houve, Assunto.*--column"):
        run_import(file, "--unit", other_unit.name)
    run_import(file, "--unit", other_unit.name, "--column", "text=o que houve", "--column", "area=")
    assert Petition.objects.values_list("text", "unit", "area").get() == ("Falta luz.", other_unit.pk, None)


def test_a_redacted_petition_does_not_come_back(run_import):
    rows = [{"id": "1", "text": "Falta luz."}, {"text": "Falta água."}]
    run_import(rows)
    Petition.objects.update(text="[suprimido]", redacted=True)
    run_import(rows)
    assert (counts(), set(Petition.objects.values_list("text", flat=True))) == ((0, 2, 0), {"[suprimido]"})


def test_undo_removes_all_but_what_someone_worked_on(run_import, prosecutor, make_petition, give_suggestion):
    bystander = make_petition()
    rows = [{"text": "Falta luz.", "area": "Energia"}, {"text": "Falta água.", "area": "Saneamento"}]
    batch = run_import(rows, "--create-areas")
    removed, kept = Petition.objects.filter(batch=batch.pk).order_by("pk")
    give_suggestion(removed)
    history.add_note(prosecutor, kept.pk, "Ligar amanhã.")
    call_command("undo_import", batch.pk, stdout=io.StringIO())

    assert set(Petition.objects.all()) == {bystander, kept}
    assert not search(Petition.objects.all(), "luz").exists()
    assert list(Area.objects.filter(code__in=batch.new_areas)) == [kept.area]
    run_import(rows, "--create-areas")
    assert counts() == (1, 1, 0)
    assert Petition.objects.latest("pk").pk > kept.pk


def test_queries_do_not_grow_with_the_rows(run_import, django_assert_max_num_queries):
    with django_assert_max_num_queries(40):
        run_import([{"id": n, "text": f"Relato {n}.", "area": "HEA", "cidade": "Irati"} for n in range(500)])


def test_an_old_date_is_history_and_not_live_work(run_import):
    rows = [{"text": "Falta luz.", "data": "03/02/2006"}]
    with pytest.raises(Refusal):
        run_import(rows, "--live")
    assert "há mais de 5 anos" in run_import.errors.getvalue()
    assert run_import(rows).added == 1


def test_each_channel_is_read_by_its_code_and_its_name(run_import):
    run_import([{"text": each.value, "canal": cell} for each in Channel for cell in (each.value, str(each.label))])
    assert set(Petition.objects.values_list("text", "channel")) == {(each, each) for each in Channel.values}


def received_years():
    return sorted(petition.received.year for petition in Petition.objects.all())


def test_a_date_is_read_under_any_name_but_not_a_birthday(run_import):
    run_import("Reclamação;Nascimento;Quando chegou\nFalta luz.;01/02/1980;03/02/2019\n")
    run_import("Relato;Data do fato;Data do cadastro da manifestação\nFalta gás.;01/02/2018;03/02/2020\n")
    assert received_years() == [2019, 2020]
    batch = run_import("Relato;Data de nascimento\nFalta água.;01/02/1980\n")
    assert "received" not in batch.mapping and "data da importação" in batch.notes[0]


def test_two_unknown_dates_are_asked_about(run_import):
    file = "Relato;Início;Fim\nFalta luz.;01/02/2018;03/02/2020\n"
    with pytest.raises(Refusal, match=r"“Início” pode ser a data.*--column"):
        run_import(file)
    run_import(file, "--column", "received=Fim")
    assert received_years() == [2020]


@pytest.mark.parametrize(
    ("titles", "cells", "identity"),
    [
        ("Solicitou sigilo?", "Sim", Identity.WITHHELD),
        ("Identidade preservada;Anônimo", "Não;Sim", Identity.ANONYMOUS),
        ("Quer sigilo do endereço?", "Não", Identity.IDENTIFIED),
    ],
)
def test_a_request_for_secrecy_is_kept(run_import, titles, cells, identity):
    run_import(f"Relato;Nome;{titles}\nMeu chefe desvia.;Zuleica;{cells}\n")
    assert Petition.objects.get().identity == identity


@pytest.mark.parametrize(
    ("title", "cell"),
    [
        ("Manter em segredo?", "Sim"),
        ("Autoriza divulgar o nome", "Não"),
        ("Perfil", "Sigiloso"),
        ("Caso urgente", "S"),
    ],
)
def test_an_unknown_column_of_secrecy_or_urgency_is_asked_about(run_import, title, cell):
    file = f"Relato;{title}\n" + "Falta luz.;\n" * 3 + f"Meu chefe desvia.;{cell}\n"
    with pytest.raises(Refusal, match=r"parece.*--ignore"):
        run_import(file)
    assert not Petition.objects.exists()
    assert run_import(file, "--ignore", title).added == 4


def test_numbers_that_start_again_get_advice_that_works(run_import):
    file = "Nº;Relato\n1;Falta luz.\n1;Falta água.\n"
    with pytest.raises(Refusal):
        run_import(file)
    assert "importe sem essa coluna" in run_import.errors.getvalue()
    run_import(file, "--column", "external_id=")
    assert (counts(), Petition.objects.count()) == ((1, 1, 0), 2)


@pytest.mark.parametrize("options", ["--column received=", "--column municipality=", "--dates month-first"])
@pytest.mark.parametrize("step", [1, -1])
def test_other_choices_of_columns_double_no_row(run_import, options, step):
    file = "Relato;Data;Cidade\n" + "Vide anexo.;03/02/2026;Irati\n" * 2 + "Vide anexo.;04/02/2026;Lapa\n"
    for each in [options.split(), []][::step]:
        run_import(file, *each)
    assert counts() == (0, 3, 0)


def test_a_file_is_known_under_other_titles_but_not_by_its_texts_alone(run_import):
    rows = "Vide anexo.;03/02/2026\nSem água.;04/02/2026\n"
    run_import(f"Relato;Prazo\n{rows}")
    assert run_import(f"Relato;Data\n{rows}").repeated == 2
    assert run_import("Relato;Data\n" + rows.replace("2026", "2025")).added == 2
    assert run_import("Relato;Protocolo\nVide anexo.;7\nSem água.;8\n").added == 2


def test_corrected_rejections_keep_the_choices_and_their_equal_rows(run_import, tmp_path):
    file = "O que houve;Tipo\nVide anexo.;Cidadania\nVide anexo.;Social\n"
    options = ["--column", "text=O que houve", "--column", "area=Tipo", "--area", "Cidadania=HUM", "--reviewed"]
    with pytest.raises(Refusal):
        run_import(file, *options, "--rejected", tmp_path / "r.csv")
    run_import((tmp_path / "r.csv").read_text().replace('"Social"', "Cidadania"))
    assert list(Petition.objects.values_list("area", "source")) == [("HUM", Source.IMPORTED_REVIEWED)] * 2
    assert run_import(file.replace("Social", "Cidadania"), *options).repeated == 2


def undo(batch):
    call_command("undo_import", batch.pk, stdout=io.StringIO())
    batch.refresh_from_db()
    return batch.removed, batch.kept, batch.shared


def test_undo_spares_what_another_import_found_already_here(run_import):
    rows = [{"text": f"Relato {n}."} for n in range(5)]
    dead, finished = run_import(rows[:3]), run_import(rows[1:])
    Import.objects.filter(pk=dead.pk).update(state=Import.State.FAILED)
    duplicate = run_import(rows[2:])
    assert (undo(dead), Petition.objects.count()) == ((1, 0, 2), 4)
    assert (undo(dead), undo(duplicate), Petition.objects.count()) == ((1, 0, 2), (0, 0, 0), 4)
    assert (undo(finished), Petition.objects.count()) == ((4, 0, 0), 0)


def test_a_row_removed_while_it_was_being_compared_is_added(run_import, monkeypatch):
    rows = [{"text": "Falta luz."}]
    first, look_up = run_import(rows), loading.Duplicates.look_up

    def look_up_then_undo(duplicates, chunk):
        look_up(duplicates, chunk)
        undo(first)

    monkeypatch.setattr(loading.Duplicates, "look_up", look_up_then_undo)
    assert (run_import(rows).added, Petition.objects.count()) == (1, 1)


def test_undo_removes_what_only_the_system_forwarded(run_import, other_unit, give_suggestion):
    Rule.objects.create(area_id="HEA", unit=other_unit)
    batch = run_import([{"text": "Falta remédio."}], "--live", "--unit", "Promotoria de Justiça")
    petition = Petition.objects.get()
    choice = labelling.Choice(Area.objects.get(pk="HEA"))
    labelling.record(SYSTEM, petition, choice, Source.AUTOMATIC, shown=give_suggestion(petition), validates=True)
    forwarding.dispatch(SYSTEM, petition)
    assert Petition.objects.get().state == State.FORWARDED
    assert (undo(batch), Petition.objects.count()) == ((1, 0, 0), 0)
