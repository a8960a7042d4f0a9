from importlib import import_module

import pytest
from django.apps import apps
from django.core.exceptions import PermissionDenied
from django.db.models import F
from django.urls import reverse

from petitions.administration import areas
from petitions.intake import amendment
from petitions.lib.errors import Refusal
from petitions.office.area_names import AreaFinder
from petitions.office.models import Area, AuditEntry
from petitions.privacy import secrecy
from petitions.records import history
from petitions.records.filters import PetitionFilter
from petitions.records.models import Petition, Reason
from petitions.review import decisions
from petitions.review.labelling import Choice
from petitions.routing.models import Rule


def test_a_new_area_is_in_use_at_once_and_marked_as_not_learned(submit, make_petition, give_suggestion):
    give_suggestion(make_petition())
    page = submit("area_add", code="pen", name="Execução Penal")
    assert Area.objects.active().get(pk="PEN").name == "Execução Penal"
    assert "O modelo ainda não a aprendeu" in page
    assert AuditEntry.objects.get(action="area.added").details["subject"] == "Execução Penal"


@pytest.mark.parametrize("fields", [{"code": "hea", "name": "Outra"}, {"code": "NEW", "name": "SAUDE"}])
def test_a_new_area_cannot_take_anothers_code_or_name(submit, fields):
    before = list(Area.objects.values())
    assert "Alterações salvas" not in submit("area_add", **fields)
    assert list(Area.objects.values()) == before


def test_a_renamed_area_is_still_found_by_its_old_name(submit):
    submit("area_change", "ELD", name="Envelhecimento")
    assert AreaFinder().find("Pessoa Idosa") == AreaFinder().find("Envelhecimento") == "ELD"
    assert AuditEntry.objects.get(action="area.changed").details["changes"]["name"] == [
        "Pessoa Idosa",
        "Envelhecimento",
    ]


def test_an_imported_area_with_an_odd_code_can_be_edited(admin, submit):
    Area.objects.create(code="Fundações / 3º Setor?", name="Fundações")
    assert admin.get(reverse("area_change", args=["Fundações / 3º Setor?"])).status_code == 200
    assert "Fundações foi desativada" in submit("area_retire", "Fundações / 3º Setor?")


def test_retiring_withdraws_the_suggestion_and_scores_waiting_petitions_again(
    submit, make_petition, give_suggestion, prosecutor
):
    petition = make_petition()
    give_suggestion(petition)
    submit("area_retire", "HEA")
    petition.refresh_from_db()
    assert (petition.suggested_area, petition.scored) == (None, False)
    with pytest.raises(Refusal):
        decisions.decide(prosecutor, petition.pk, 0, Choice(Area.objects.get(pk="HEA")))


def test_a_restored_area_has_its_rules_back(submit, other_unit):
    Rule.objects.create(area_id="HEA", unit=other_unit)
    submit("area_retire", "HEA")
    assert not Rule.objects.in_force().exists()
    submit("area_restore", "HEA")
    assert Rule.objects.in_force().get().area.retired is False


def test_a_merge_counts_old_petitions_under_the_target_without_rewriting_them(submit, make_petition, prosecutor):
    petition = make_petition()
    decision = decisions.decide(prosecutor, petition.pk, 0, Choice(Area.objects.get(pk="ELD")))
    submit("area_merge", "ELD", into="HUM")
    decision.refresh_from_db()
    assert decision.area_id == "ELD"
    assert PetitionFilter({"area": "HUM"}, Petition.objects.all()).qs.get().area_id == "ELD"


def test_rules_follow_a_merge_unless_the_target_has_its_own(administrator, unit, other_unit):
    Rule.objects.create(comarca="Maringá", area_id="ELD", unit=other_unit)
    Rule.objects.create(comarca="Londrina", area_id="ELD", unit=other_unit)
    Rule.objects.create(comarca="Londrina", area_id="HUM", unit=unit)
    areas.merge(administrator, "ELD", "HUM")
    in_force = set(Rule.objects.in_force().values_list("comarca", "area", "unit"))
    assert in_force == {("Maringá", "HUM", other_unit.pk), ("Londrina", "HUM", unit.pk)}


def test_an_area_made_secret_takes_its_petitions_along(submit, make_petition, prosecutor, administrator):
    health, elders, civil = (Area.objects.get(pk=code) for code in ("HEA", "ELD", "CIV"))
    main, secondary, merged, other = (make_petition() for _ in range(4))
    choices = [Choice(health), Choice(civil, [health]), Choice(elders), Choice(civil)]
    for petition, choice in zip((main, secondary, merged, other), choices, strict=True):
        decisions.decide(prosecutor, petition.pk, 0, choice)
    areas.merge(administrator, "ELD", "HEA")
    waiting, lifted = make_petition(clerk_area=health), make_petition(clerk_area=health, secret=True)
    secrecy.lift_secrecy(prosecutor, lifted.pk, "O fato já é público.")

    submit("area_change", "HEA", name=health.name, secret="on")

    assert set(Petition.objects.filter(secret=True)) == {main, secondary, merged, waiting}
    assert history.events(main).last().details == {"reason": Reason.AREA}


def test_the_upgrade_closes_petitions_that_were_left_open_in_a_secret_area(make_petition, prosecutor):
    main, secondary, lifted, other = (make_petition() for _ in range(4))
    main.change(area_id="DOM")
    secondary.change(area_id="HEA", secondary_areas=["DOM"])
    lifted.change(area_id="DOM", secret_reason=Reason.PERSON)
    other.change(area_id="HEA", secondary_areas=["ELD"])

    migration = import_module("petitions.review.migrations.0002_secondary_areas_and_secrecy")
    migration.make_secret_areas_secret(apps, None)

    assert set(Petition.objects.filter(secret=True)) == {main, secondary}
    assert history.events(main).last().details == {"reason": Reason.AREA}


def test_a_new_text_in_a_secret_area_is_secret_again(make_petition, prosecutor):
    petition = make_petition(clerk_area_id="DOM")
    secrecy.lift_secrecy(prosecutor, petition.pk, "O fato já é público.")

    assert amendment.amend(prosecutor, petition.pk, 0, text="Há fatos novos.").secret


@pytest.mark.parametrize(("area", "target"), [("DOM", "CRI"), ("CRI", "DOM")])
def test_a_merge_never_drops_secrecy(administrator, make_petition, area, target):
    make_petition(clerk_area_id="CRI")
    areas.merge(administrator, area, target)
    assert Area.objects.filter(pk=target, secret=True, protected=True).exists()
    assert Petition.objects.get().secret


@pytest.mark.parametrize(("area", "target"), [("DOM", "HEA"), ("HEA", "DOM")])
def test_a_merge_that_spreads_secrecy_asks_first(submit, make_petition, area, target):
    make_petition(clerk_area_id="HEA")
    assert "Todos os atendimentos de Saúde ficarão sigilosos" in submit("area_merge", area, into=target)
    assert not Petition.objects.get().secret
    submit("area_merge", area, into=target, confirmed="")
    assert Petition.objects.get().secret


def test_a_change_that_was_already_made_is_not_reported_as_done(submit):
    assert "Nada foi salvo" in submit("area_restore", "HEA")
    submit("area_retire", "HEA")
    assert "Nada foi salvo" in submit("area_retire", "HEA")


def test_saving_a_stale_form_does_not_restore_a_merged_area(administrator):
    stale = Area.objects.get(pk="ELD")
    areas.merge(administrator, "ELD", "HUM")
    areas.save_area(administrator, stale)
    assert Area.objects.successors()["ELD"].code == "HUM"


def test_a_chain_of_merges_ends_at_one_area_and_cannot_loop(administrator):
    areas.merge(administrator, "ELD", "DIS")
    areas.merge(administrator, "DIS", "HUM")
    assert Area.objects.successors()["ELD"].code == "HUM"
    for target in ("ELD", "HUM"):
        with pytest.raises(Refusal):
            areas.merge(administrator, "HUM", target)


def test_the_last_area_stays(administrator):
    Area.objects.exclude(pk="HEA").update(retired=True)
    with pytest.raises(Refusal):
        areas.retire(administrator, "HEA")


def test_only_an_administrator_changes_areas(manager):
    with pytest.raises(PermissionDenied):
        areas.retire(manager, "HEA")


def test_areas_are_listed_without_regard_to_accents_or_case(db):
    for name in ("Zoonoses", "Água", "acessibilidade", "Ônibus"):
        Area.objects.create(code=name, name=name)
    names = Area.objects.filter(code=F("name")).values_list("name", flat=True)
    assert list(names) == ["acessibilidade", "Água", "Ônibus", "Zoonoses"]
