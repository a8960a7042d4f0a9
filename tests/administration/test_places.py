import pytest
from django.urls import reverse

from petitions.lib.errors import Refusal
from petitions.lib.names import name_key
from petitions.office.models import AuditEntry, Municipality, Role, Unit
from petitions.review import decisions
from petitions.review.labelling import Choice
from petitions.routing.models import Rule


@pytest.fixture
def maringa(office):
    return Municipality.objects.create(name="Maringá", comarca="Maringá")


def test_a_unit_cannot_be_listed_twice_under_another_spelling(submit):
    assert "Já existe uma unidade" in submit("unit_add", name="PROMOTORIA DE JUSTICA", active="on")


def test_a_unit_with_open_petitions_cannot_be_deactivated(submit, unit, other_unit, make_petition, prosecutor):
    petition = make_petition(secret=True)
    assert "ainda tem atendimentos" in submit("unit_change", unit.pk, name=unit.name)
    decisions.decide(prosecutor, petition.pk, 0, Choice(outcome="guidance"))
    submit("unit_change", unit.pk, name=unit.name)
    assert AuditEntry.objects.get(action="unit.changed").details["changes"] == {"active": [True, False]}
    with pytest.raises(Refusal):
        make_petition()


def test_nor_can_one_that_petitions_or_rules_lead_to(submit, other_unit, make_petition):
    petition = make_petition()
    petition.change(state="forwarded", destination=other_unit)
    assert "ainda tem atendimentos" in submit("unit_change", other_unit.pk, name=other_unit.name)
    petition.change(state="waiting", destination=None)
    Rule.objects.create(unit=other_unit)
    assert "Ainda há regras" in submit("unit_change", other_unit.pk, name=other_unit.name)


def test_nor_the_last_one(submit, unit):
    assert "ao menos uma unidade" in submit("unit_change", unit.pk, name=unit.name)


def test_a_unit_with_staff_cannot_become_an_outside_body(submit, other_unit, make_user):
    make_user(Role.PROSECUTOR, units=[other_unit])
    submit("unit_change", other_unit.pk, name=other_unit.name, active="on", outside="on")
    assert not Unit.objects.filter(outside=True).exists()


def test_a_comarca_keeps_one_spelling_and_earlier_petitions_get_theirs(submit, maringa, make_petition):
    petition = make_petition(municipality="paicandu/PR")
    submit("municipality_add", name="Paiçandu", comarca="MARINGA")
    petition.refresh_from_db()
    assert Municipality.objects.get(name="Paiçandu").comarca == petition.comarca == "Maringá"
    assert petition.municipality == "Paiçandu"


def test_rules_follow_a_renamed_comarca(submit, maringa, unit):
    Rule.objects.create(comarca="Maringá", unit=unit)
    submit("comarca_rename", maringa.pk, name="Região de Maringá")
    assert Rule.objects.get().comarca == Municipality.objects.get().comarca == "Região de Maringá"


def test_a_comarca_with_rules_is_never_left_empty(submit, maringa, unit):
    Rule.objects.create(comarca="Maringá", unit=unit)
    assert "ficaria sem" in submit("municipality_remove", maringa.pk)
    assert "ficaria sem" in submit("municipality_change", maringa.pk, name="Maringá", comarca="Outra")
    assert Municipality.objects.get().comarca == "Maringá"


def test_a_rule_is_added_changed_tried_and_removed(admin, submit, maringa, unit, other_unit):
    Municipality.objects.create(name="Londrina", comarca="Londrina")
    submit("rule_add", comarca="Maringá", area="HEA", units=[unit.pk])
    assert "Já existe regra" in submit("rule_add", comarca="Maringá", area="HEA", units=[other_unit.pk])
    submit("rule_change", Rule.objects.get().pk, units=[other_unit.pk])
    tried = admin.get(reverse("rules"), {"municipality": maringa.pk, "area": "HEA"})
    assert tried.context["route"].unit == other_unit
    assert "Nenhuma regra se aplica" in admin.get(reverse("rules"), {"area": "HEA"}).text
    assert not admin.get(reverse("rules"), {"only": "Londrina"}).context["page"].object_list
    assert "Sem regra" in admin.get(reverse("uncovered")).text
    assert "não está em uso" in submit("rule_remove", Rule.objects.get().pk)
    logged = AuditEntry.objects.filter(action__startswith="rule.").order_by("pk")
    assert [entry.action for entry in logged] == ["rule.added", "rule.removed"] * 2


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("Sarandi", "Sarandi/PR"),
        ("sarandi - pr", "Sarandi/PR"),
        ("Sarandi/RS", None),
        ("Cascavel (PR)", "Cascavel"),
        ("Cascavel/CE", None),
        ("Maringá/SP", None),
        ("Rio Negro", "Rio Negro/PR"),
        ("Rio Negro/MS", "Rio Negro/MS"),
        ("Distrito Novo/PR", "Distrito Novo"),
        ("Uru", None),
    ],
)
def test_a_state_after_either_name_counts(db, typed, found):
    listed = ["Sarandi/PR", "Cascavel", "Maringá", "Rio Negro/PR", "Rio Negro/MS", "Distrito Novo", "Uruce"]
    Municipality.objects.bulk_create(Municipality(name=name, key=name_key(name), comarca=name) for name in listed)
    place = Municipality.named(typed)
    assert (place and place.name) == found
