from datetime import timedelta

from django.utils import timezone

from petitions.answers import codes
from petitions.office.models import Role
from tests.api.conftest import api, api_for  # noqa: F401


def test_from_a_code_to_an_appeal(answering, make_petition, later, api):  # noqa: F811
    petition = make_petition()
    url = f"petitions/{petition.pk}"
    assert codes.petition_for(petition.protocol, api.post(f"{url}/code/").json()["code"]) == petition
    question = {"revision": 0, "question": "Qual remédio?", "until": timezone.localdate() + timedelta(1)}
    assert api.post(f"{url}/ask-details/", question).json()["state"] == "asking"
    later(days=2)
    closed = api.post(f"{url}/decide/", {"revision": 2, "closing_reason": "unanswered"}).json()
    assert (closed["state"], closed["outcome"]) == ("closed", "insufficient")
    later()
    assert [(each["kind"], each["status"]) for each in api.get(f"{url}/messages/").json()] == [
        ("details", "cancelled"),
        ("closing", "pending"),
    ]
    assert api.post(f"{url}/appeal/", {"text": "É losartana."}).json()["state"] == "waiting"


def test_another_units_account_reaches_none_of_it(petition, other_unit, api_for):  # noqa: F811
    outsider, url = api_for(Role.PROSECUTOR, units=[other_unit]), f"petitions/{petition.pk}"
    assert outsider.get(f"{url}/messages/").status_code == 404
    assert outsider.post(f"{url}/code/").status_code == 404
    assert outsider.post(f"{url}/appeal/", {"text": "Não."}).status_code == 404
