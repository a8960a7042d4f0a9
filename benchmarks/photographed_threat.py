"""How soon a threat is flagged while a model trains and a long scan is being read, as text and as a photo.

python -m benchmarks.photographed_threat
"""

import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import requests

from petitions.config import cli
from petitions.demo import paper
from tests.installation import Installation
from tests.servers import wait_for

THREAT = "Os caras da facção avisaram que vão passar o meu sobrinho hoje à noite."  # in no phrase list
SCAN_PAGES = 20


def main() -> None:
    # A new installation begins by training its first model.
    with TemporaryDirectory() as folder, Installation(Path(folder)) as app:
        os.environ.update(app.start().environment, DJANGO_SETTINGS_MODULE="petitions.config.settings")
        cli.set_up(migrating=False)
        measure(app)


def measure(app: Installation) -> None:
    from petitions.api import tokens
    from petitions.demo.evidence import LETTER
    from petitions.learning.models import Run
    from petitions.office.models import Unit, User
    from petitions.records.models import Attachment, Petition

    prosecutor = User.objects.create(username="p", is_prosecutor=True, is_administrator=True)
    prosecutor.units.set(Unit.objects.all())
    headers = {"Authorization": f"Bearer {tokens.issue(prosecutor, prosecutor, 'threat', ['create'])}"}

    def send(text: str, file: tuple[str, bytes] | None = None) -> int:
        url, body = f"{app.url}/api/v1/petitions/", {"text": text, "channel": "ombudsman"}
        pk = requests.post(url, json=body, headers=headers, timeout=60).json()["id"]
        if file:
            requests.post(f"{url}{pk}/attachments/", files={"file": file}, headers=headers).raise_for_status()
        return pk

    page = paper.scanned(paper.printed(LETTER))
    photo = paper.saved("JPEG", paper.photographed(paper.printed(f"{LETTER}\n{THREAT}")))
    scan = Attachment.objects.filter(
        petition=send("Vide anexo.", ("a.pdf", paper.saved("PDF", *[page] * SCAN_PAGES)))
    )
    wait_for(scan.filter(scans_read__gt=0).exists, "the scan's first pages", 120)
    for name, petition in {"As text": [THREAT], "As a photo": ["Vide anexo.", ("a.jpg", photo)]}.items():
        start = time.perf_counter()
        wait_for(Petition.objects.filter(pk=send(*petition), urgent=True).exists, "the flag", 180)
        print(
            f"{name}: flagged in {time.perf_counter() - start:.1f} s, with {scan.get().scans_read} pages of "
            f"the scan read; training is {Run.objects.latest('pk').state}; load average {os.getloadavg()[0]:.1f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
