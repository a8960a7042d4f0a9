"""Citizens who write to the mailbox and send the public form. They try again until a server confirms."""

import re
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import requests
from imapclient.exceptions import IMAPClientError

from benchmarks.faults.staff import PATIENCE, PAUSE
from tests.emails import write

MAIL_EVERY = 2  # seconds
FORM_EVERY = 5  # so that the form asks for no proof of work
PROXY_HEADER = "X-Real-IP"

OPEN_CHANNELS = """
from petitions.mailbox.configuration import save_settings
from petitions.office.actors import OPERATOR
desk = Unit.objects.earliest("pk")
Portal.objects.create(pk=1, is_on=True, unit=desk)
save_settings(OPERATOR, unit=desk, **{mailbox})
"""


class Citizens:
    """They write inside `with`, and remember everything that was confirmed."""

    def __init__(self, url, account, new_text):
        self.url, self.account, self.new_text = url, account, new_text
        self.reports = {}  # id -> text
        self.subjects = []
        self.delivering = threading.Lock()
        self.done = threading.Event()

    def __enter__(self):
        self.homes = ThreadPoolExecutor()
        self.writers = [
            self.homes.submit(self._repeat, self.send_mail, MAIL_EVERY),
            self.homes.submit(self._repeat, self.send_form, FORM_EVERY),
        ]
        return self

    def __exit__(self, *error):
        self.done.set()
        self.homes.shutdown()
        for writer in self.writers:
            writer.result()

    def send_mail(self, count=1):
        """A delivery that was not confirmed is repeated, so a message may reach the mailbox twice."""
        subjects = [f"Assunto {uuid.uuid4()}" for _ in range(count)]
        originals = [write(self.new_text(), Subject=subject) for subject in subjects]

        def deliver():
            with self.delivering, suppress(OSError, IMAPClientError):
                self.account.put(*originals)
                return True

        insist(deliver, "The mail server")
        self.subjects += subjects

    def send_form(self):
        form = {"ticket": uuid.uuid4(), "text": self.new_text(), "identity": "anonymous"}
        headers = {PROXY_HEADER: f"10.0.{len(self.reports) // 250}.{len(self.reports) % 250 + 1}"}

        def submit():
            with suppress(requests.RequestException):
                page = requests.post(f"{self.url}/cidadao/", form, headers=headers, timeout=60).text
                return (protocol := re.search(r'id="protocol">\d+-(\d+)', page)) and int(protocol[1])

        with ThreadPoolExecutor(2) as fingers:
            ids = set(fingers.map(lambda _: insist(submit, "The form"), range(2)))
        assert len(ids) == 1, f"One form was answered with {ids}"
        self.reports[ids.pop()] = form["text"]

    def _repeat(self, action, pause):
        action()
        while not self.done.wait(pause):
            action()


def insist(attempt, what):
    deadline = time.monotonic() + PATIENCE
    while not (result := attempt()):
        assert time.monotonic() < deadline, f"{what} failed for {PATIENCE} s"
        time.sleep(PAUSE)
    return result
