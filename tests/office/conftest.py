import pytest
from django.urls import reverse


@pytest.fixture
def admin(client_for, administrator):
    return client_for(administrator)


@pytest.fixture
def submit(admin):
    """Post a form as the administrator would, and return the page that they end on."""

    def post(name, /, *args, **fields):
        url = reverse(name, args=args)
        response = admin.post(url, fields, follow=True, headers={"Referer": "http://testserver/configuracoes/"})
        assert response.status_code == 200
        return response.text

    return post
