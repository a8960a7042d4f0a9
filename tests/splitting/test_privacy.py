import pytest
from django.urls import reverse

from petitions.answers import replies
from petitions.exports import files
from petitions.inbox import receiving
from petitions.intake.amendment import amend
from petitions.office.models import Area, Role
from petitions.privacy import secrecy, withholding
from petitions.privacy.subjects import Subject, records_of
from petitions.records import history
from petitions.records.models import Exclusion, Identity, Petition
from petitions.records.search import search
from petitions.records.secrecy import flag_by_area
from petitions.review import decisions
from petitions.routing import restriction
from petitions.splitting import splits
from tests.conftest import pass_screening
from tests.splitting.cases import HEALTH, OPENING, SCHOOL, TEXT, share


def secrets(*petitions):
    return [Petition.objects.get(pk=each.pk).secret for each in petitions]


def test_a_unit_finds_nothing_of_the_other_matters(mother, split, prosecutor, receiver, client_for, notice):
    notice(mother)
    history.add_note(prosecutor, mother.pk, "A creche é a do centro.")
    health, school = split(mother)
    receiving.acknowledge(receiver, health.pk)
    client, visible = client_for(receiver), Petition.objects.visible_to(receiver)
    page = client.get(health.get_absolute_url()).text
    export = b"".join(files.export(receiver, visible, "jsonl")).decode()
    for shown in (page, export):
        assert "dentista" in shown and mother.protocol in shown
        assert "creche" not in shown and school.protocol not in shown
    assert list(search(visible, "dentista")) == [health] and not search(visible, "creche")
    for name in ("petition", "split", "split_done", "pass_on"):
        assert client.get(reverse(name, args=[mother.pk])).status_code == 404


def test_secrecy_is_inherited_and_lifted_part_by_part(mother, split, clerk, prosecutor):
    secrecy.impose_secrecy(clerk, mother.pk)
    health, school = split(mother)
    assert secrets(health, school) == [True, True]
    secrecy.lift_secrecy(prosecutor, school.pk, "Nada sensível nesta parte.")
    assert secrets(mother, health, school) == [True, True, False]


def test_secrecy_imposed_on_the_original_later_reaches_its_parts(mother, split, clerk):
    made = split(mother)
    assert secrets(mother, *made) == [False] * 3
    secrecy.impose_secrecy(clerk, mother.pk)
    assert secrets(*made) == [True] * 2


@pytest.mark.parametrize("when", ["before", "after"])
def test_a_secret_part_makes_the_original_secret_but_not_the_other_part(mother, split, when):
    if when == "before":
        Area.objects.filter(pk="HEA").update(secret=True)
    made = split(mother)
    if when == "after":
        Area.objects.filter(pk="HEA").update(secret=True)
        flag_by_area(Petition.objects.all())
    assert secrets(mother, *made) == [True, True, False]


def test_what_was_covered_stays_so_without_the_words_that_gave_it_away(mother, make_petition, split):
    opening, second = "Meu nome é Zuleide Kaminski e o posto está sem dentista.", "Zuleide pede vaga na creche."
    petition = make_petition(f"{opening} {second}", identity=Identity.ANONYMOUS)
    assert "Zuleide" not in petition.readable_text
    made = split(petition, share(petition, "HEA", opening), share(petition, "EDU", second))
    assert [(part.identity, "Zuleide" in part.readable_text) for part in made] == [(Identity.ANONYMOUS, False)] * 2
    assert not search(Petition.objects.all(), "Zuleide")


def test_a_passage_covered_by_hand_goes_only_with_its_part(mother, split, clerk):
    withholding.cover(clerk, mother.pk, "dentista")
    health, school = split(mother)
    assert "dentista" not in health.readable_text and school.covered == []


def test_a_passage_covered_after_the_split_is_covered_in_its_copies(mother, split, clerk):
    split(mother)
    withholding.cover(clerk, mother.pk, "dentista")
    assert [part.covered for part in Petition.objects.order_by("pk")] == [["dentista"], ["dentista"], []]


def test_withholding_the_identity_anywhere_reaches_all_and_is_lowered_singly(mother, split, prosecutor):
    def identities():
        return list(Petition.objects.order_by("pk").values_list("identity", "unsafe_to_contact"))

    health, school = split(mother)
    amend(prosecutor, health.pk, health.revision, identity=Identity.WITHHELD, unsafe_to_contact=True)
    assert identities() == [(Identity.WITHHELD, True)] * 3
    school.refresh_from_db()
    amend(prosecutor, school.pk, school.revision, identity=Identity.IDENTIFIED, reason="Ela autorizou.")
    assert identities() == [(Identity.WITHHELD, True)] * 2 + [(Identity.IDENTIFIED, True)]


def test_a_recusal_is_inherited_and_a_complaint_in_a_part_hides_the_original(mother, split, prosecutor, make_user):
    recused, accused = make_user(Role.PROSECUTOR), make_user(Role.PROSECUTOR)
    restriction.recuse(recused, mother.pk)
    health, school = split(mother)
    assert not Petition.objects.visible_to(recused).exists()
    restriction.mark(prosecutor, health.pk, accused)
    assert list(Petition.objects.visible_to(accused)) == [school]


def test_a_namesake_who_was_released_is_not_excluded_again(mother, make_petition, make_user, split, prosecutor):
    namesake = make_user(Role.CLERK, name="Valdemar Kaminski Prado")
    doctor = "O médico Valdemar Kaminski Prado não atende."
    petition = make_petition(f"{doctor} {SCHOOL}")
    restriction.release(prosecutor, petition.pk, [namesake.pk], "É um homônimo.")
    health, _ = split(petition, share(petition, "HEA", doctor), share(petition, "EDU", SCHOOL))
    assert health.destination and not Exclusion.objects.filter(released=False).exists()


def test_a_request_finds_every_copy_also_of_an_undone_split_made_anonymous(mother, split, prosecutor):
    amend(prosecutor, mother.pk, mother.revision, identity=Identity.ANONYMOUS)
    withdrawn = split(mother)
    splits.undo(prosecutor, mother.pk, mother.revision)
    everything = [mother, *withdrawn, *split(mother)]
    assert records_of(Subject("Sandra Prado Duarte", "")) == {each.pk: True for each in everything}


def test_a_request_finds_a_part_that_has_only_half_of_the_name(mother, make_petition, split):
    full, half = "O médico Otacílio Brandão não atende.", "Otacílio também maltrata os alunos."
    petition = make_petition(f"{full} {half} {TEXT}")
    shares = [share(petition, None, *each) for each in ([full], [half], [OPENING, HEALTH, SCHOOL])]
    first, second, _ = split(petition, *shares)
    assert set(records_of(Subject("Otacílio Brandão", ""))) == {petition.pk, first.pk, second.pk}


@pytest.mark.parametrize("how", ["decision", "area", "part"])
def test_withdrawn_parts_become_secret_with_their_original(mother, split, prosecutor, decide, how):
    made = split(mother)
    if how == "part":
        decisions.undo(prosecutor, made[0].pk, made[0].decisions.get().pk)
        decide(made[0], "DOM")
    splits.undo(prosecutor, mother.pk, mother.revision)
    assert secrets(mother, made[1]) == [how == "part"] * 2
    decide(mother, "DOM" if how == "decision" else "ELD")
    if how == "area":
        Area.objects.filter(pk="ELD").update(secret=True)
        flag_by_area(Petition.objects.all())
    assert secrets(mother, *made) == [True] * 3


def test_an_original_that_awaits_screening_stays_secret_once_a_parts_area_is(mother, split):
    split(mother)
    replies.receive(mother, "Continua tudo igual.")
    Area.objects.filter(pk="HEA").update(secret=True)
    flag_by_area(Petition.objects.all())
    pass_screening(mother)
    assert mother.secret
