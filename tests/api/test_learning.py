from petitions.office.models import Role
from petitions.suggestions.models import ModelVersion
from tests.conftest import ACCOUNT


def test_without_a_model_suggestions_say_why(api):
    answer = api.post("suggestions/", {"text": ACCOUNT})
    assert answer.status_code == 503 and "primeiro modelo" in answer.json()["detail"]


def test_the_served_version_is_marked(api, make_petition, give_suggestion):
    served, newer = give_suggestion(make_petition()).version, ModelVersion.objects.create()
    listed = [(version["id"], version["serving"]) for version in api.get("models/").json()["results"]]
    assert listed == [(newer.pk, False), (served.pk, True)]


def test_one_run_at_a_time_which_can_be_cancelled(api_for):
    api = api_for(Role.ADMINISTRATOR)
    first, second = api.post("runs/"), api.post("runs/")
    assert (first.status_code, second.status_code) == (202, 409)
    assert api.post(f"runs/{first.json()['id']}/cancel/").json()["state"] == "cancelled"
