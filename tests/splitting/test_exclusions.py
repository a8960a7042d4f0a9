"""A petition that is hidden from someone cannot be read through its original or its parts."""

from petitions.office.models import Role
from petitions.records.models import Petition
from petitions.routing import restriction, tasks
from tests.splitting.cases import SCHOOL, share


def test_a_recusal_from_a_part_hides_the_original(mother, split, make_user):
    recused = make_user(Role.PROSECUTOR)
    health, school = split(mother)
    restriction.recuse(recused, health.pk)
    assert list(Petition.objects.visible_to(recused)) == [school]


def test_a_recusal_from_the_original_hides_its_parts(mother, split, make_user):
    recused = make_user(Role.PROSECUTOR)
    split(mother)
    restriction.recuse(recused, mother.pk)
    assert not Petition.objects.known_to(recused).exists()


def test_a_newcomer_named_in_a_part_cannot_read_the_original(mother, make_petition, make_user, split):
    doctor = "O médico Valdemar Kaminski não atende."
    petition = make_petition(f"{doctor} {SCHOOL}")
    _health, school = split(petition, share(petition, "HEA", doctor), share(petition, "EDU", SCHOOL))
    newcomer = make_user(Role.PROSECUTOR, name="Valdemar Kaminski")
    tasks.check_new_names()
    assert set(Petition.objects.known_to(newcomer)) == {mother, school}


def test_a_new_part_is_no_receipt_for_an_excluded_clerk(mother, split, prosecutor):
    restriction.mark(prosecutor, mother.pk, mother.registered_by)
    mother.refresh_from_db()
    split(mother)
    assert list(Petition.objects.receipt_for(mother.registered_by)) == [mother]
