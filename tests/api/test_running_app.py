"""From the first-run link to suggestions and retraining, on real processes."""

import re

import pytest
import requests

from petitions.api.suggestions import CHUNK, MAX_BATCH
from tests.conftest import ACCOUNT, PASSWORD
from tests.servers import wait_for

SCHOOL = "Não consigo vaga na creche para minha filha e a escola diz que a matrícula está encerrada."


def first_token(app):
    browser = requests.Session()

    def submit(url, **form):
        browser.get(url)
        return browser.post(url, form | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]})

    link = re.search(r"http\S+/primeiro-acesso/\S+", app.log)[0]
    submit(link, name="Ana", username="ana", password1=PASSWORD, password2=PASSWORD, is_prosecutor="on")
    page = submit(f"{app.url}/tokens/", name="SAJ", user=1, scopes=["suggest", "read", "create", "train"])
    return re.search(r"triagem_\w{48}", page.text)[0]


@pytest.mark.slow
def test_an_integration_gets_suggestions_and_retrains(installation):
    headers = {"Authorization": f"Bearer {first_token(installation.start())}"}

    def call(path, body=None):
        method = "GET" if body is None else "POST"
        return requests.request(method, f"{installation.url}/api/v1/{path}", json=body, headers=headers)

    wait_for(lambda: call("suggestions/", {"text": ACCOUNT}).ok, "the starter model", 180)
    best = call("suggestions/", {"text": ACCOUNT}).json()["suggestions"][0]
    assert best["label"] == "HEA" and best["keywords"]
    batch = call("suggestions/batch/", {"texts": [ACCOUNT] * CHUNK + [SCHOOL]}).json()["results"]
    assert [result["suggestions"][0]["label"] for result in batch] == ["HEA"] * CHUNK + ["EDU"]
    assert call("suggestions/batch/", {"texts": [ACCOUNT] * (MAX_BATCH + 1)}).status_code == 400
    assert call("petitions/").json()["results"] == []

    call("petitions/", {"text": SCHOOL, "channel": "email", "clerk_area": "EDU"})
    feed = {"cursor": 0}

    def suggestion_reaches_the_feed():
        feed.update(call(f"petitions/changes/?cursor={feed['cursor']}").json())
        return any(petition["suggestion"] for petition in feed["results"])

    wait_for(suggestion_reaches_the_feed, "the suggestion", 60)

    run = f"runs/{call('runs/', {}).json()['id']}/"
    wait_for(lambda: call(run).json()["ended"], "the retraining", 180)
    assert call(run).json()["state"] == "done"
    assert call("models/").json()["results"][0]["id"] == call(run).json()["model"]
