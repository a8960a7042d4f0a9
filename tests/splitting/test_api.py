from petitions.api import tokens
from petitions.api.models import Scope
from petitions.office.models import Role


def test_the_api_links_an_original_and_its_parts(mother, split, make_user, administrator, client):
    account = make_user(Role.PROSECUTOR, is_system=True)
    secret = tokens.issue(administrator, account, "SAJ", [Scope.READ])
    made = split(mother)
    original, part = (
        client.get(f"/api/v1/petitions/{each.pk}/", headers={"Authorization": f"Bearer {secret}"}).json()
        for each in (mother, made[0])
    )
    assert (original["state"], original["split_from"]) == ("split", None)
    assert original["parts"] == [each.pk for each in made]
    assert (part["split_from"], part["parts"]) == (mother.pk, [])
