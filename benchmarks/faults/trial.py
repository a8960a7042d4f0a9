"""An office at work on a running installation, and what must hold there whatever happens."""

import json
import time
from collections import Counter
from contextlib import ExitStack, contextmanager

from benchmarks.faults.citizens import OPEN_CHANNELS, PROXY_HEADER, Citizens
from benchmarks.faults.staff import HIRE, PATIENCE, Staff
from tests.emails import Account
from tests.installation import Installation
from tests.servers import Dovecot, Postgres, Redis, wait_for

UNFINISHED = """
print(
    Run.objects.filter(active=True).count()
    + Import.objects.filter(state="loading").count()
    + Petition.objects.filter(screened=False).count()
    + Petition.objects.filter(scored=False).count()
    + Pending.objects.count()
    + max(0, {emails} - Petition.objects.filter(channel="email").count())
)
"""
RECORDS = """
import json
from django.db.models import Count
def repeated(rows, *fields):
    return rows.values(*fields).annotate(n=Count("pk")).filter(n__gt=1).count()
print(json.dumps({
    "petitions": list(Petition.objects.filter(batch=None, channel="in_person").values_list("pk", "text")),
    "reports": list(Petition.objects.filter(channel="web").values_list("pk", "text")),
    "e-mails": [
        (petition.text.splitlines()[0], petition.attachments.count())
        for petition in Petition.objects.filter(channel="email")
    ],
    "in the tray": TrayMessage.objects.count(),
    "imported": list(Petition.objects.exclude(batch=None).values_list("text")),
    "decisions": list(Decision.objects.values_list("petition", "area", "user__username")),
    "labels": list(Petition.objects.filter(batch=None).exclude(area=None).values_list("pk", "area")),
    "repeated forwardings": repeated(Forwarding.objects, "petition"),
    "repeated suggestions": repeated(Suggestion.objects, "petition", "version"),
}))
"""


class Trial:
    def __init__(self, app, staff, citizens, *, disk, postgres=None, redis=None):
        self.app, self.staff, self.disk, self.postgres, self.redis = app, staff, disk, postgres, redis
        self.citizens = citizens
        self.imported = []
        self.newest_worker = None  # a process id: /healthz still trusts its predecessor for a while

    def suffer(self, fault):
        """Return how many seconds after the fault's end everything worked again."""
        fault(self)
        ended = time.monotonic()
        registered, decided = len(self.staff.petitions), len(self.staff.decisions)

        def all_works():
            self.staff.raise_any_error()
            busy = len(self.staff.petitions) > registered and len(self.staff.decisions) > decided
            return busy and self.app.is_healthy() and self._is_listed() and self.staff.clerk.gets_suggestions()

        wait_for(all_works, f"recovery from {fault.__name__}", PATIENCE)
        return time.monotonic() - ended

    def _is_listed(self):
        return (
            not self.newest_worker
            or f":{self.newest_worker}" in self.staff.administrator.insist("GET", "/sistema/").text
        )

    def check_records(self):
        unfinished = UNFINISHED.format(emails=len(self.citizens.subjects))
        wait_for(lambda: self.app.shell(unfinished) == "0", "background work to finish", PATIENCE)
        records = json.loads(self.app.shell(RECORDS))
        confirmed = {
            "petitions": self.staff.petitions.items(),
            "reports": self.citizens.reports.items(),
            "e-mails": [(subject, 1) for subject in self.citizens.subjects],  # each with its original
            "imported": [[text] for text in self.imported],
            "decisions": self.staff.decisions,
            "labels": [(pk, area) for pk, area, _ in self.staff.decisions],
        }
        for kind, rows in confirmed.items():
            expected, stored = Counter(map(tuple, rows)), Counter(map(tuple, records.pop(kind)))
            lost, extra = list(expected - stored), list(stored - expected)
            assert not lost and not extra, f"{kind}: {len(lost)} lost {lost[:3]}, {len(extra)} extra {extra[:3]}"
        assert not any(records.values()), records
        assert "Senha de atendimento" not in self.app.log, "A petition's text is in the log"


@contextmanager
def trial_in(folder, *, production, disk=None, seed=0, install=Installation):
    """Check the records on the way out. Data goes on `disk`, and the log stays in `folder`."""
    disk = disk or folder
    with ExitStack() as running:
        variables, servers = {"TRIAGEM_MODEL": "linear", "TRIAGEM_HOME": str(disk / "home")}, {}
        account = Account(running.enter_context(Dovecot()), "Entrada")
        with account.open() as client:
            client.create_folder(account.folder)
        variables |= {"SSL_CERT_FILE": account.dovecot.certificate, "TRIAGEM_PROXY_HEADER": PROXY_HEADER}
        if production:
            servers["postgres"] = running.enter_context(Postgres(disk, fsync=True))
            servers["redis"] = running.enter_context(Redis())
            variables |= {"DATABASE_URL": servers["postgres"].url, "CELERY_BROKER_URL": servers["redis"].url}
        app = running.enter_context(install(folder, **variables))
        app.shell(HIRE + OPEN_CHANNELS.format(mailbox=account.settings))
        app.start()
        staff = Staff(app.url, seed)
        wait_for(staff.clerk.gets_suggestions, "the starter model", PATIENCE)
        trial = Trial(app, staff, Citizens(app.url, account, staff.new_text), disk=disk, **servers)
        with staff, trial.citizens:
            yield trial
        trial.check_records()
