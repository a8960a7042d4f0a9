import os
import runpy
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.exceptions import ImproperlyConfigured

from petitions.config.settings import environment, security


def settings_for(monkeypatch, url):
    monkeypatch.setattr(environment, "SITE_URL", url)
    monkeypatch.setattr(environment, "PUBLIC_URL", url)
    return runpy.run_path(security.__file__)


def test_processes_that_start_together_share_one_private_key(tmp_path):
    with ThreadPoolExecutor(16) as pool:
        keys = set(pool.map(security._stored_key, [tmp_path / "secret.key"] * 64))
    assert keys == {(tmp_path / "secret.key").read_text()}
    assert (tmp_path / "secret.key").stat().st_mode & 0o777 == 0o600


def test_the_deployment_check_is_clean_with_an_https_address(tmp_path):
    production = {
        "DJANGO_SETTINGS_MODULE": "petitions.config.settings",
        "DJANGO_ALLOW_ASYNC_UNSAFE": "",  # which the browser tests set
        "TRIAGEM_HOME": str(tmp_path),
        "TRIAGEM_URL": "https://triagem.mp.example",
    }
    command = [sys.executable, "manage.py", "check", "--deploy", "--fail-level", "WARNING"]
    check = subprocess.run(command, env=os.environ | production, capture_output=True, text=True)
    assert check.returncode == 0, check.stderr


def test_behind_a_proxy_only_https_and_our_host_are_served(client, db, settings, monkeypatch):
    for name, value in settings_for(monkeypatch, "https://triagem.mp.example").items():
        if name.startswith(("SECURE_", "CSRF_", "ALLOWED_")):
            setattr(settings, name, value)
    proxied = {"Host": "triagem.mp.example", "X-Forwarded-Proto": "https"}

    assert client.get("/entrar/", headers=proxied).cookies["csrftoken"]["secure"]
    assert client.get("/entrar/", headers=proxied | {"Host": "outro.example"}).status_code == 400
    assert client.get("/entrar/", headers={"Host": "localhost"}).url == "https://triagem.mp.example/entrar/"
    assert client.get("/healthz", headers={"Host": "localhost"}).status_code != 301


@pytest.mark.parametrize("url", ["triagem.mp.example", "https://mp.example/triagem"])
def test_an_unusable_address_is_refused_at_start(monkeypatch, url):
    with pytest.raises(ImproperlyConfigured, match="TRIAGEM_URL"):
        settings_for(monkeypatch, url)


def test_a_placeholder_key_is_refused_at_start(monkeypatch):
    monkeypatch.setenv("SECRET_KEY", "changeme")
    with pytest.raises(ImproperlyConfigured, match="SECRET_KEY"):
        settings_for(monkeypatch, "https://triagem.mp.example")


def test_pages_are_never_stored_and_load_nothing_from_outside(client_for, clerk):
    page = client_for(clerk).get("/perfil/")
    assert page["Cache-Control"] == "no-store"
    sources = {source for rule in page["Content-Security-Policy"].split(";") for source in rule.split()[1:]}
    assert sources == {"'self'", "'none'", "data:"}
