"""People at work through the pages. They double-click every button, and try again until a page confirms."""

import itertools
import random
import re
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import requests

from classifier import starter

PASSWORD = "uma senha bem comprida"
ROLES = {"ana": "clerk", "bia": "prosecutor", "caio": "prosecutor", "dora": "administrator"}
PATIENCE = 180  # seconds, for one action
PAUSE = 0.3

HIRE = f"""
for username, role in {ROLES}.items():
    user = User(username=username, name=username, **{{f"is_{{role}}": True}})
    user.set_password("{PASSWORD}")
    user.save()
    user.units.set(Unit.objects.all())
elsewhere = Unit.objects.create(name="Promotoria da Saúde")
Rule.objects.create(area_id="HEA", unit=elsewhere)
"""


class Person:
    def __init__(self, url, username):
        self.url, self.username, self.cookies = url, username, {}
        self.retries = 0
        self.cookies |= self.insist("GET", "/entrar/").cookies
        signed_in = self.insist("POST", "/entrar/", {"login": username, "password": PASSWORD})
        assert signed_in.status_code == 302, f"{username} could not sign in"
        self.cookies |= signed_in.cookies

    def send(self, method, path, data=None, files=None):
        """The response, or None if the server failed."""
        headers = {"X-CSRFToken": self.cookies.get("csrftoken", "")}
        options = {"headers": headers, "cookies": self.cookies, "allow_redirects": False, "timeout": 60}
        try:
            response = requests.request(method, self.url + path, data=data, files=files, **options)
        except requests.RequestException:
            return None
        return response if response.status_code < 500 else None

    def insist(self, *request):
        deadline = time.monotonic() + PATIENCE
        while (response := self.send(*request)) is None:
            assert time.monotonic() < deadline, f"{request[1]} failed for {PATIENCE} s"
            self.retries += 1
            time.sleep(PAUSE)
        return response

    def double_click(self, path, data=None):
        with ThreadPoolExecutor(2) as fingers:
            return list(fingers.map(lambda _: self.insist("POST", path, data), range(2)))

    def gets_suggestions(self):
        response = self.send("POST", "/novo/sugestoes/", {"text": "Falta remédio de pressão no posto de saúde."})
        return response is not None and "<mark" in response.text


class Staff:
    """Works inside `with`, and remembers everything that a page confirmed."""

    def __init__(self, url, seed):
        self.clerk, *self.prosecutors, self.administrator = (Person(url, name) for name in ROLES)
        self.draw = random.Random(seed)
        self.examples = starter.examples()
        self.numbers = itertools.count(1)
        self.petitions = {}  # id -> text
        self.decisions = []  # [petition id, area, username]
        self.going_home = threading.Event()

    def __enter__(self):
        self.desks = ThreadPoolExecutor()
        self.shifts = [self.desks.submit(self._repeat, self.register, self.clerk)]
        self.shifts += [self.desks.submit(self._repeat, self.decide, person) for person in self.prosecutors]
        return self

    def __exit__(self, *error):
        self.going_home.set()
        self.desks.shutdown()
        self.raise_any_error()

    @property
    def retries(self):
        return sum(person.retries for person in (self.clerk, *self.prosecutors, self.administrator))

    def raise_any_error(self):
        for shift in self.shifts:
            if shift.done():
                shift.result()

    def new_text(self):
        return f"{self.draw.choice(self.examples).text} Senha de atendimento {next(self.numbers)}."

    def register(self, clerk):
        text = self.new_text()
        answers = clerk.double_click("/novo/", {"text": text, "channel": "in_person", "draft": uuid.uuid4()})
        receipts = {answer.headers.get("Location", answer.status_code) for answer in answers}
        assert len(receipts) == 1 and answers[0].is_redirect, f"One form was answered with {receipts}"
        pk = int(re.search(r"\d+", receipts.pop())[0])
        assert pk not in self.petitions, f"Two petitions were given the id {pk}"
        self.petitions[pk] = text

    def decide(self, prosecutor):
        page = prosecutor.insist("GET", "/fila/").text
        if confirming := re.search(r"/fila/\d+/confirmar/", page):
            prosecutor.double_click(confirming[0])
        elif form := re.search(r"/fila/(\d+)/decidir/", page):
            revision = re.search(r'name="revision" value="(\d+)"', page)[1]
            area = self.draw.choice(["HEA", "EDU", "CON"])
            answers = prosecutor.double_click(form[0], {"revision": revision, "area": area})
            saved = {answer.status_code == 200 and "não foi salva" not in answer.text for answer in answers}
            assert len(saved) == 1, f"{form[0]} was both confirmed and refused"
            if saved.pop():
                self.decisions.append([int(form[1]), area, prosecutor.username])

    def _repeat(self, action, person):
        while not self.going_home.wait(PAUSE if person is self.clerk else 2 * PAUSE):
            action(person)
