import pytest


@pytest.mark.parametrize(
    ("body", "detail"),
    [(b'{"text":\n nada}', "linha 2, coluna 2"), ('{"text": "ação"}'.encode("latin-1"), "JSON em UTF-8")],
)
def test_a_body_that_cannot_be_read_is_explained_in_portuguese(api, body, detail):
    answer = api.generic("POST", "petitions/", body, content_type="application/json")
    assert (answer.status_code, answer.json()["code"]) == (400, "parse_error")
    assert detail in answer.json()["detail"]
