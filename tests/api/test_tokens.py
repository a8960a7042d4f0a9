from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from petitions.api import tokens
from petitions.api.models import Scope, Token
from petitions.api.urls import router
from petitions.lib.errors import Refusal
from petitions.office.models import AuditEntry, Role, User
from tests.api.conftest import Api


def test_a_token_is_shown_once_stored_hashed_and_revocable(client_for, administrator):
    pages = client_for(administrator)
    form = {"name": "SAJ", "user": administrator.pk, "scopes": ["suggest"]}
    secret = pages.post("/tokens/", form).context["secret"]
    api = Api(headers={"Authorization": f"Bearer {secret}"})

    assert len(api.get("areas/").json()) == 18
    assert secret not in f"{pages.get('/tokens/').text}{Token.objects.values()}{AuditEntry.objects.values()}"
    pages.post(f"/tokens/{Token.objects.get().pk}/revogar/")
    assert api.get("areas/").status_code == 401


def test_sending_the_form_again_makes_no_second_token(admin, administrator):
    form = {"name": "SAJ", "user": administrator.pk, "scopes": ["suggest"]}
    admin.post("/tokens/", form)
    assert "já tem um token com este nome" in admin.post("/tokens/", form).text

    admin.post(f"/tokens/{Token.objects.get().pk}/revogar/")
    assert admin.post("/tokens/", form).context["secret"]


def test_a_token_cannot_be_for_another_person_or_outrank_its_account(administrator, prosecutor):
    with pytest.raises(Refusal, match="conta de sistema"):
        tokens.issue(administrator, prosecutor, "SAJ", [Scope.READ])
    with pytest.raises(Refusal, match="não permitem"):
        tokens.issue(administrator, administrator, "SAJ", [Scope.READ])


def test_a_token_stops_with_its_date_its_account_or_its_role(api_for):
    expired, deactivated, demoted = (api_for(Role.CLERK) for _ in range(3))
    Token.objects.filter(user=expired.account).update(expires=timezone.localdate() - timedelta(days=1))
    User.objects.filter(pk=deactivated.account.pk).update(is_active=False)
    User.objects.filter(pk=demoted.account.pk).update(is_clerk=False, is_manager=True)
    assert [api.get("petitions/").status_code for api in (expired, deactivated, demoted)] == [401, 401, 403]


def test_every_operation_needs_a_token_with_its_scope(api_for, client_for, make_user):
    browser = client_for(make_user(*Role))
    lacking = {scope: api_for(*Role, scopes=[other for other in Scope if other != scope]) for scope in Scope}
    open_to_any_token = set()
    for route in router.urls:
        path = str(route.pattern).replace("<int:pk>", "1").replace("<int:petition_id>", "1")
        for method, action in list(route.callback.actions.items()):
            assert browser.generic(method, f"/api/v1/{path}").status_code == 401, path
            if scope := route.callback.cls.scopes[action]:
                assert lacking[scope].generic(method, path).status_code == 403, path
            else:
                open_to_any_token.add(path)
    assert open_to_any_token == {"areas/", "units/", "models/", "models/1/"}


def test_the_limit_is_for_each_token_and_each_minute(api, api_for, settings, monkeypatch):
    settings.API_RATE_LIMIT = 2
    now = timezone.now().replace(second=15)
    monkeypatch.setattr(timezone, "now", lambda: now)

    answers = [api.get("areas/") for _ in range(3)]

    assert [answer.status_code for answer in answers] == [200, 200, 429]
    assert answers[-1]["Retry-After"] == "45"
    assert api_for(Role.CLERK).get("areas/").status_code == 200
    now += timedelta(seconds=45)
    assert api.get("areas/").status_code == 200


@pytest.mark.django_db(transaction=True)
def test_the_limit_is_exact_across_connections(api, settings):
    settings.API_RATE_LIMIT = 10
    token, now = Token.objects.get(), timezone.now()

    def use(_):
        try:
            return tokens.count_use(token, now)
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        assert sum(pool.map(use, range(30))) == 10
