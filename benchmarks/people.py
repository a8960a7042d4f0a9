"""A member of staff at a browser."""

import re
import uuid
from collections.abc import Callable
from functools import partial

import requests

from benchmarks.sites import PASSWORD

HTMX = {"HX-Request": "true"}


class Person:
    def __init__(self, url: str, username: str) -> None:
        self.url, self.session, self.queue = url, requests.Session(), ""
        self.session.trust_env = False
        self.get("/entrar/")
        assert self.post("/entrar/", {"login": username, "password": PASSWORD}, headers={}).is_redirect

    def get(self, path: str, headers: dict[str, str] | None = None) -> requests.Response:
        response = self.session.get(self.url + path, headers=headers, allow_redirects=False, timeout=60)
        assert response.status_code == 200, f"{path} answered {response.status_code}"
        return response

    def post(self, path: str, data: dict, headers: dict[str, str] = HTMX) -> requests.Response:
        headers = headers | {"X-CSRFToken": self.session.cookies["csrftoken"]}
        response = self.session.post(self.url + path, data, headers=headers, allow_redirects=False, timeout=60)
        assert response.ok, f"{path} answered {response.status_code}"
        return response

    def visits(self, *paths: str) -> list[Callable[[], object]]:
        return [partial(self.get, path) for path in paths]

    def open_queue(self) -> None:
        self.queue = self.get("/fila/").text

    @property
    def under_review(self) -> int:
        match = re.search(r"/fila/(\d+)/(decidir|confirmar)/", self.queue)
        assert match, "The queue is empty"
        return int(match[1])

    def decide(self) -> None:
        """Give the petition on the screen an area, and get the next."""
        if revision := re.search(r'name="revision" value="(\d+)"', self.queue):
            shown = re.search(r'name="suggestion" value="(\d+)"', self.queue)
            choice = {"revision": revision[1], "area": "HEA", "suggestion": shown[1] if shown else ""}
            self.queue = self.post(f"/fila/{self.under_review}/decidir/", choice).text
        else:  # the second step of a blind review
            self.queue = self.post(f"/fila/{self.under_review}/confirmar/", {}).text
        assert "não foi salva" not in self.queue, "A decision was refused"

    def ask_suggestions(self, text: str) -> None:
        assert "<mark" in self.post("/novo/sugestoes/", {"text": text}).text, "No suggestion came"

    def ask_warnings(self, text: str) -> None:
        self.post("/novo/avisos/", {"text": text, "name": "Maria da Silva"})

    def register(self, text: str) -> str:
        """Return the path of the receipt."""
        return self.post("/novo/", {"text": text, "channel": "phone", "draft": uuid.uuid4()}).headers[
            "HX-Redirect"
        ]
