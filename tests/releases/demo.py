"""A backup of the demonstration, which has rows of every feature, with what it held when it was stored."""

import json

from tests.installation import Installation

LOAD = "from petitions.demo.loading import load; load()"

# Read through the models of whichever version runs it. A later one may add keys.
CONTENTS = """
import hashlib, json
from django.apps import apps

def digest(model, *columns):
    rows = apps.get_model(model).objects.order_by("pk").values_list(*columns)
    return [len(rows), hashlib.sha256(json.dumps(list(rows), default=str).encode()).hexdigest()]

print(json.dumps({
    "petitions": digest("intake.Petition", "pk", "text", "state", "area", "unit", "secret", "received", "due"),
    "additions": digest("intake.Addition", "petition", "kind", "text"),
    "attachments": digest("intake.Attachment", "petition", "filename"),
    "files": [hashlib.sha256(each.file.read()).hexdigest() for each in Attachment.objects.order_by("pk")],
    "exclusions": digest("intake.Exclusion", "petition", "user", "ground"),
    "parts": list(Petition.objects.exclude(part_of=None).order_by("pk").values_list("pk", flat=True)),
    "decisions": digest("review.Decision", "petition", "user", "area", "outcome"),
    "proposals": digest("review.Proposal", "petition", "user", "area"),
    "forwardings": digest("routing.Forwarding", "petition", "destination", "status"),
    "groups": digest("groups.Membership", "petition", "group"),
    # A restore marks the unsent ones as unsure, and adds the notices of forwarding that were still to come.
    "messages": list(Message.objects.exclude(kind="forwarding").order_by("pk").values_list("petition", "kind")),
    "dossiers": digest("handoff.Dossier", "petition", "letter"),
    "tray": digest("mailbox.TrayMessage", "subject", "reason"),
    "shifts": digest("office.Shift", "user", "region", "starts"),
}))
"""


def contents(app):
    return json.loads(app.shell(CONTENTS))


def store_demo(target, scratch):
    app = Installation(scratch / "demo")
    app.shell(LOAD)
    app.manage("backup", target / "demo.zip")
    (target / "demo.json").write_text(json.dumps(contents(app)) + "\n")
