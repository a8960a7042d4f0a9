import ast
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from django.urls import reverse
from django.utils import timezone, translation

import petitions
from petitions.administration import units
from petitions.intake import amendment
from petitions.learning.models import Run, Schedule
from petitions.lib.errors import Refusal
from petitions.office import audit
from petitions.office.models import AuditEntry, Office, Role, Unit
from petitions.records import history
from petitions.records.models import Petition
from petitions.review import decisions
from petitions.review.labelling import Choice
from petitions.screening import urgency
from petitions.web.administration import audit_details
from petitions.web.administration.audit_trail import PAGE_SIZE


def actions(client, **filters):
    return [line.entry.action for line in client.get(reverse("audit"), filters).context["lines"]]


def test_entries_cannot_be_changed_or_removed(administrator):
    entry = audit.record(administrator, history.OPENED, 1)
    for tamper in (entry.delete, AuditEntry.objects.all().delete, lambda: AuditEntry.objects.update(user=None)):
        with pytest.raises(TypeError):
            tamper()


def test_filters(admin, make_petition, prosecutor, clerk):
    audit.record(prosecutor, history.OPENED, make_petition().pk)
    assert actions(admin, user=clerk.pk) == actions(admin, action="changes") == ["petition.registered"]
    assert actions(admin, action="reads", since=timezone.localdate(), until=timezone.localdate()) == [
        "read.opened"
    ]
    assert actions(admin, until="2020-01-01") == actions(admin, since="9999-12-31") == []


def test_pages_neither_skip_nor_repeat(admin, clerk):
    audit.record_each(clerk, history.LISTED, range(1, PAGE_SIZE + 6))
    older = admin.get(reverse("audit"), {"user": clerk.pk}).context["older"]
    assert len(actions(admin, user=clerk.pk, before=older)) == 5


def test_a_change_of_settings_reads_as_words(admin, submit, unit):
    submit("unit_change", unit.pk, name="1ª Promotoria", active="on")
    assert "Nome: Promotoria de Justiça → 1ª Promotoria" in admin.get(reverse("audit")).text


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ({"fields": ["is_clerk", "units", "absent_until"]}, "Campos: Servidor(a), unidades, ausente até"),
        ({"absent_until": "2027-03-01"}, "Ausente até: 01/03/2027"),
        ({"made": "2027-03-01T12:00:00+00:00"}, "01/03/2027 09:00"),
        ({"scopes": ["read", "create"]}, "Permissões: Ler e buscar atendimentos, Registrar atendimentos"),
        ({"kind": "label_check"}, Run.Kind.LABEL_CHECK.label),
        ({"area": "HEA"}, "Área: Saúde"),
        ({"target": 0.9}, "90,0%"),
        ({"threshold": None}, ": –"),
        ({"stopped": "audits"}, "Motivo: A auditoria"),
        ({"version_id": 3}, "Modelo: 3"),
        ({"member": "blend"}, "todas, combinadas"),
        ({"by": "channel"}, "Forma de atendimento"),
        ({"by": "period"}, "Período"),
        ({"person": "manager"}, ": manager"),
        (
            {"model": "learning.Schedule", "changes": {"frequency": ["weekly", "daily"]}},
            "Aos domingos → Todos os dias",
        ),
    ],
)
def test_stored_codes_read_as_words(admin, administrator, stored, shown):
    audit.record(administrator, audit.BACKUP_SAVED, **stored)
    assert str(shown) in admin.get(reverse("audit")).context["lines"][0].details[0]


def test_every_detail_that_the_trail_can_show_has_a_label():
    """The trail shows the details of an entry that names no petition, which is a call with two arguments."""
    calls = [
        node
        for path in Path(petitions.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "audit.record" and len(node.args) == 2
    ]
    keys = {keyword.arg for call in calls for keyword in call.keywords} - {None, "subject"}
    assert len(keys) > 15
    assert keys - audit_details.LABELS.keys() == set()


def test_every_action_and_every_field_that_an_entry_names_is_in_portuguese():
    fields = [Petition._meta.get_field(name) for name in amendment.EDITABLE if name != "cpf"]
    fields += [field for model in (Office, Schedule, Unit) for field in model._meta.fields[1:] if field.editable]
    names = [field.verbose_name for field in fields]

    def words():
        return {*audit.labels().values(), *map(str, names)}

    reverse("audit")  # loads every page, and so every action
    portuguese = words()
    with translation.override("en"):
        assert words() & portuguese == set()


def test_a_duplicate_is_refused_without_the_models_english_name(submit, administrator, unit):
    assert "Já existe uma unidade" in submit("unit_add", name=unit.name)
    assert "Area com" not in submit("area_add", name="Outra", code="HEA")
    with pytest.raises(Refusal, match=r"^Nome: Já está em uso"):
        audit.save(administrator, units.ADDED, Unit(name=unit.name))


def test_the_trail_names_no_restricted_petition_and_shows_no_content(admin, make_petition, prosecutor):
    plain, secret, withheld = make_petition(), make_petition(secret=True), make_petition(identity="withheld")
    decisions.decide(prosecutor, plain.pk, 0, Choice(outcome="guidance"), note="Falei com a Zuleica.")
    page = admin.get(reverse("audit")).text
    assert plain.protocol in page
    assert not any(
        trace in page for trace in (secret.protocol, withheld.protocol, "Zuleica", "guidance", "remédio")
    )


def test_who_saw_it_is_found_by_protocol_and_the_asking_is_logged(admin, administrator, make_petition, prosecutor):
    petition = make_petition(secret=True, name="Zuleica Braga")
    urgency.raise_urgency(prosecutor, petition.pk)
    for action in (history.LISTED, history.OPENED, history.OPENED):
        audit.record(prosecutor, action, petition.pk)
    response = admin.get(reverse("readers_find"), {"protocol": f" {petition.protocol} "}, follow=True)
    [person] = response.context["people"]
    assert (person["user"], person["opened"], person["listed"]) == (prosecutor.pk, 2, 1)
    assert not any(trace in response.text for trace in ("Zuleica", "remédio", audit.label(urgency.RAISED)))
    assert AuditEntry.objects.filter(user=administrator, petition_id=petition.pk).get().action == "trail.traced"


def test_an_unknown_protocol_is_said_to_be_so(admin):
    assert (
        "Nenhum atendimento tem este número"
        in admin.get(reverse("readers_find"), {"protocol": "x"}, follow=True).text
    )


def test_a_prosecutor_asks_only_about_what_they_may_read(client_for, make_petition, make_user, prosecutor, clerk):
    url = reverse("petition_readers", args=[make_petition().pk])
    people = (prosecutor, make_user(Role.PROSECUTOR, units=[]), clerk)
    assert [client_for(person).get(url).status_code for person in people] == [200, 404, 403]


def test_the_web_process_knows_every_actions_label(tmp_path):
    """A label is declared on import, so one that only a command imports would show as a bare code."""
    root = Path(petitions.__file__).parents[1]
    sources = "".join(path.read_text() for path in (root / "petitions").rglob("*.py"))
    declared = set(re.findall(r'\baction\(\s*"([\w.]+)"', sources))
    script = (
        "import django; django.setup(); import petitions.config.urls;"
        "from petitions.office import audit; print(*audit.labels())"
    )
    env = os.environ | {"DJANGO_SETTINGS_MODULE": "petitions.config.settings", "TRIAGEM_HOME": str(tmp_path)}
    known = subprocess.check_output([sys.executable, "-c", script], cwd=root, env=env, text=True).split()
    assert "backup.saved" in declared
    assert declared == set(known)
