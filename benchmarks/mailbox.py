"""Seconds from a threat's arrival in the mailbox to its flag, alone and among other messages.

python -m benchmarks.mailbox
"""

import argparse
import random
import sqlite3
import time
import uuid
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.faults.citizens import OPEN_CHANNELS
from benchmarks.timing import spread
from tests.emails import Account, write
from tests.installation import Installation
from tests.servers import Dovecot, wait_for

THREAT = "Os caras da facção avisaram que vão passar o meu sobrinho hoje à noite."  # only the model flags it
HOSTILE = b"From: a@x.example\nContent-Type: multipart/mixed; boundary=b\n\n" + b"--b\n\nparte\n" * 500_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--times", type=int, default=10)
    parser.add_argument("--burst", type=int, default=50)
    options = parser.parse_args()
    with (
        TemporaryDirectory() as folder,
        Dovecot() as dovecot,
        Installation(Path(folder), SSL_CERT_FILE=dovecot.certificate) as app,
    ):
        account = Account(dovecot)
        app.shell(OPEN_CHANNELS.format(mailbox=account.settings))
        app.spawn("worker", "short")

        def count(rows: str) -> int:
            with closing(sqlite3.connect(app.home / "triagem.sqlite3")) as database:
                return database.execute(f"SELECT count(*) FROM {rows}").fetchone()[0]

        def time_threat(before: list[bytes], after: list[bytes]) -> float:
            wait_for(lambda: not count("mailbox_pending WHERE attempts = 0"), "the mailbox to be read", 600)
            time.sleep(random.uniform(0, 2))
            mark = uuid.uuid4().hex
            account.put(*before, write(THREAT, Subject=mark))
            arrived = time.monotonic()
            account.put(*after)
            wait_for(lambda: count(f"intake_petition WHERE urgent AND text LIKE '{mark}%'"), "the flag", 600)
            return time.monotonic() - arrived

        def burst() -> list[bytes]:
            return [write() for _ in range(options.burst)]

        time_threat([], [])  # the worker starts
        cases = {
            "Alone": lambda: ([], []),
            f"After {options.burst} others": lambda: (burst(), []),
            f"Before {options.burst} others": lambda: ([], burst()),
            "After a hostile message": lambda: ([HOSTILE + uuid.uuid4().hex.encode()], []),
        }
        for name, messages in cases.items():
            print(f"{name}: {spread([time_threat(*messages()) for _ in range(options.times)])}", flush=True)


if __name__ == "__main__":
    main()
