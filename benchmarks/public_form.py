"""Whether the public form holds 50 reports a second with none lost, and how soon a threat among them is flagged.

    python -m benchmarks.public_form CORPORA --work FOLDER [--postgres] [--training]

Reports leave at a fixed rate, whether or not earlier ones were answered. Each has an address of its own, and loads
the form first. Proofs of work are made beforehand, since the phones would bear that cost.
"""

import argparse
import io
import os
import statistics
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from ipaddress import IPv6Address
from pathlib import Path

import psutil
import requests

from benchmarks import corpus, sites
from benchmarks.burst import THREAT
from benchmarks.timing import say, spread
from petitions.config import cli
from tests.installation import Installation
from tests.servers import wait_for
from tests.smtp import MailServer

MUNICIPALITIES = 399  # as in Paraná
THREAT_EVERY = 2  # seconds
PHOTO_THREAT = "Ele disse que vai me matar hoje se eu sair de casa."


@dataclass
class Sent:
    fields: dict[str, str]
    photo: bytes = b""
    left_at: float = 0  # when it was due, so that a sender who falls behind hides no delay
    seconds: float = 0
    protocol: str | None = None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--work", type=Path, required=True, help="keeps the starter model between runs")
    parser.add_argument("--postgres", action="store_true", help="with Redis, in place of SQLite and files")
    parser.add_argument("--training", action="store_true", help="while a model is being trained")
    parser.add_argument("--rate", type=int, default=50)
    parser.add_argument("--seconds", type=int, default=30)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)

    with ExitStack() as stack:
        mail = stack.enter_context(MailServer())
        postgres = stack.enter_context(sites.KeptPostgres(options.work / "postgres")) if options.postgres else None
        app = stack.enter_context(sites.installation(options.work / "public_form", postgres))
        app.environment |= {"EMAIL_URL": f"smtp://127.0.0.1:{mail.port}", "TRIAGEM_PROXY_HEADER": "X-Real-IP"}
        app.manage("restore", sites.starter_backup(options.work))
        os.environ.update(app.environment, DJANGO_SETTINGS_MODULE="petitions.config.settings")
        cli.set_up(migrating=False)
        reports = prepare(options.corpora, options.rate, options.seconds)
        warm_up(app.start(), training=options.training)
        flood(app, reports, options.rate)
        check(reports)
        print(f"Messages to the prosecutor: {len(mail.messages)}. Load average: {os.getloadavg()[0]:.1f}")


def prepare(corpora: Path, rate: int, seconds: int) -> list[Sent]:
    from petitions.answers.models import AnswerSettings
    from petitions.office.models import Municipality, Unit, User
    from petitions.portal.models import Portal
    from petitions.routing.models import Rule
    from petitions.web.portal.floods import BASE_BITS
    from tests.portal.form import prove

    unit = Unit.objects.get()
    User.objects.create(username="p", email="p@mp.example", is_prosecutor=True).units.add(unit)
    Portal.objects.create(pk=1, is_on=True, unit=unit)
    AnswerSettings.objects.create(pk=1, enabled=True)
    for number in range(MUNICIPALITIES):
        Municipality.objects.create(name=f"Cidade {number}", comarca=f"Comarca {number}")
        Rule.objects.create(comarca=f"Comarca {number}", unit=unit)
    say(f"Making {rate * seconds:,} proofs of work")
    reports = []
    for number, (text, _) in enumerate(corpus.texts(corpora, rate * seconds, seed=1), start=1):
        ticket = str(uuid.uuid4())
        fields = {"ticket": ticket, "proof": prove(ticket, BASE_BITS), "identity": "anonymous"}
        fields["municipality"] = f"Cidade {number % MUNICIPALITIES}"
        reports.append(Sent(fields | {"text": text if number % (rate * THREAT_EVERY) else THREAT}))
    with_photo = reports[len(reports) // 2 + 1]
    with_photo.fields["text"], with_photo.photo = "Segue a foto de um papel.", photo_of(PHOTO_THREAT)
    return reports


def photo_of(text: str) -> bytes:
    from PIL import Image, ImageDraw

    page = Image.new("RGB", (1500, 2000), "ivory")
    ImageDraw.Draw(page).text((100, 300), text, "black", font_size=48)
    page.rotate(2, fillcolor="grey").save(file := io.BytesIO(), "JPEG")
    return file.getvalue()


def warm_up(app: Installation, *, training: bool) -> None:
    """Wait until the workers have loaded their models, as they have in an office that is open."""
    from petitions.learning import runs
    from petitions.learning.models import Run
    from petitions.office.actors import OPERATOR
    from petitions.records.models import Petition

    fields = {"text": "Falta remédio no posto de saúde.", "identity": "anonymous"}
    requests.post(f"{app.url}/cidadao/", fields, timeout=60).raise_for_status()
    wait_for(Petition.objects.filter(scored=True).exists, "the first suggestion", 300)
    if training and not runs.active():
        runs.start(OPERATOR, Run.Kind.BETTER_STARTER)
    if training:
        wait_for(Run.objects.filter(state=Run.State.RUNNING).exists, "the training", 120)


def flood(app: Installation, reports: list[Sent], rate: int) -> None:
    from tests.portal.form import shown

    def send(number: int, report: Sent) -> None:
        with requests.Session() as phone:
            phone.trust_env = False
            phone.headers["X-Real-IP"] = str(IPv6Address("2001:db8::") + (number << 64))
            phone.get(address, timeout=120).raise_for_status()
            files = {"files": ("foto.jpg", report.photo) if report.photo else (None, "")}
            report.protocol = shown(phone.post(address, report.fields, files=files, timeout=120), "protocol")
        report.seconds = time.time() - report.left_at

    def web_seconds() -> float:
        return sum(sum(process.cpu_times()[:2]) for process in psutil.Process(app.child("web").pid).children())

    address, used, start = f"{app.url}/cidadao/", web_seconds(), time.time()
    with ThreadPoolExecutor(200) as phones:  # one that fails is left with no protocol
        for number, report in enumerate(reports):
            report.left_at = start + number / rate
            time.sleep(max(0, report.left_at - time.time()))
            phones.submit(send, number, report)
    taken = [report.seconds for report in reports if report.protocol]
    print(f"{len(taken):,} of {len(reports):,} taken, at {len(taken) / (time.time() - start):.1f} a second")
    print(f"Form and receipt: {spread(taken)}")
    print(f"Web server's processor time: {1000 * (web_seconds() - used) / len(reports):.1f} ms a report")


def check(reports: list[Sent]) -> None:
    from petitions.learning import runs
    from petitions.records.models import Petition

    print(f"Training when the last was taken: {'yes' if runs.active() else 'no'}")
    wait_for(lambda: not Petition.objects.filter(screened=False).exists(), "the screening", 600)
    stored = {petition.protocol: petition for petition in Petition.objects.order_by("pk")[1:]}
    lost = [each for each in reports if getattr(stored.get(each.protocol), "text", None) != each.fields["text"]]
    print(f"Lost: {len(lost)}. Stored with no receipt, or twice: {len(stored) - len(reports) + len(lost)}")
    assert not lost

    def until_flagged(report: Sent) -> float:
        alerts = stored[report.protocol].alerts
        wait_for(alerts.exists, "the flag", 120)
        return alerts.earliest("created").created.timestamp() - report.left_at

    delays = [until_flagged(report) for report in reports if report.fields["text"] == THREAT]
    print(
        f"{len(delays)} threats flagged in {statistics.median(delays):.1f} s, the slowest in {max(delays):.1f} s"
    )
    print(f"A threat in a photo flagged in {until_flagged(next(each for each in reports if each.photo)):.1f} s")


if __name__ == "__main__":
    main()
