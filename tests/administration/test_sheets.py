import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from petitions.office.models import AuditEntry, Municipality, Unit
from petitions.routing.models import Rule

UNITS = "Unidade;Município;Órgão externo\n8ª de Maringá;Maringá;\n9ª de Maringá;Maringá;não\n=Procon;;SIM\n"
MUNICIPALITIES = "Comarcas do Paraná\n\nCOMARCA;Cidade\nMaringá;Maringá\nMARINGA ;Paiçandu\n"
RULES = (
    "Comarca;Área;Destino\nmaringa;Saúde Pública;8ª de Maringá\nMaringá;HEA;9a de maringa\n;Consumidor;=Procon\n"
)


@pytest.fixture
def load(submit, read_in_process):
    def send(kind, content, encoding="utf-8"):
        data = content if isinstance(content, bytes) else content.encode(encoding)
        return submit(f"{kind}_sheet", file=SimpleUploadedFile("planilha", data))

    return send


@pytest.fixture
def loaded(load):
    for kind, content in [("units", UNITS), ("municipalities", MUNICIPALITIES), ("rules", RULES)]:
        assert "linhas carregadas" in load(kind, content, "cp1252")


def rules():
    return set(Rule.objects.values_list("comarca", "area", "unit__name"))


def test_an_office_is_set_up_from_three_files_as_people_write_them(loaded):
    assert Unit.objects.get(outside=True).name == "=Procon"
    assert set(Municipality.objects.values_list("comarca", flat=True)) == {"Maringá"}
    assert rules() == {
        ("Maringá", "HEA", "8ª de Maringá"),
        ("Maringá", "HEA", "9ª de Maringá"),
        ("", "CON", "=Procon"),
    }


@pytest.mark.parametrize("kind", ["units", "municipalities", "rules"])
def test_the_template_loads_back_and_changes_nothing(loaded, load, admin, kind):
    entries = AuditEntry.objects.count()
    assert "linhas carregadas" in load(kind, admin.get(reverse(f"{kind}_template")).getvalue())
    assert AuditEntry.objects.count() == entries


def test_an_empty_template_is_refused_plainly(load, admin):
    assert "notice error" in load("rules", admin.get(reverse("rules_template")).getvalue())


def test_a_file_replaces_only_the_combinations_that_it_names(loaded, load):
    load("rules", "Comarca;Área;Destino\nMaringá;Saúde;9ª de Maringá\n")
    assert rules() == {("Maringá", "HEA", "9ª de Maringá"), ("", "CON", "=Procon")}


def test_every_bad_row_is_named_and_nothing_is_loaded(loaded, load):
    before = rules()
    lines = [
        "Comarca;Área;Destino",
        ";;=Procon",
        "Marialva;;=Procon",
        ";Pesca;=Procon",
        ";Saúde;Fórum",
        "?;Saúde;=Procon",
    ]
    page = load("rules", "\n".join(lines))
    assert "Linha 2" not in page
    assert "Linha 3: Nenhum município pertence à comarca Marialva." in page
    assert "Linha 4: Nenhuma área em uso se chama Pesca." in page
    assert "Linha 5: Nenhuma unidade ativa se chama Fórum." in page
    assert "Linha 6" in page
    assert rules() == before


@pytest.mark.parametrize(
    ("kind", "content", "problem"),
    [
        ("units", "Unidade;Externo\nNova;não\nOutra;talvez\n", "Linha 3: Escreva “sim”"),
        ("units", f"Unidade;Externo\nNova;não\n{'x' * 201};não\n", "Linha 3"),
        ("municipalities", "Município;Comarca\nSarandi;Sarandi\nsarandi;Maringá\n", "também está na linha 2"),
        ("municipalities", "Município;Comarca\nSarandi;Sarandi\nMarialva;\n", "Linha 3"),
        ("rules", "Comarca;Assunto tratado;Destino\n;Saúde;Promotoria de Justiça\n", "“Área”"),
    ],
)
def test_good_rows_do_not_survive_a_bad_file(load, kind, content, problem):
    entries = AuditEntry.objects.count()
    assert problem in load(kind, content)
    assert (Unit.objects.count(), Municipality.objects.count(), rules()) == (1, 0, set())
    assert AuditEntry.objects.count() == entries


def test_a_file_past_the_limit_is_refused(load):
    assert "até 1500 linhas" in load("units", "Unidade;Sede\n" + "Nova;Sarandi\n" * 1501)


def test_a_file_cannot_strand_petitions(load, make_petition, other_unit):
    make_petition()
    assert "ainda tem atendimentos" in load("units", "Unidade;Ativa\nPromotoria de Justiça;não\n")
