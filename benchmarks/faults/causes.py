"""The faults. Each takes a `Trial`, and repairs only what is not the app's own to repair."""

import csv
import errno
import io
import time
from contextlib import suppress

import lxml.html
import psutil

from tests.installation import is_alive
from tests.servers import wait_for

OUTAGE = 2  # seconds
IMPORTED_ROWS = 2500  # more than one chunk
EMAILS = 30  # more than one batch

DELIVER_AGAIN = """
from petitions.config.celery import find_jobs
for _ in range(2):
    for job in find_jobs():
        if job.every:
            job.delay()
"""


def kill(trial, name):
    """Kill a supervised process, and wait for its replacement."""
    victim = wait_for(lambda: trial.app.child(name), name)
    victim.kill()
    replacement = wait_for(lambda: (child := trial.app.child(name)) != victim and child, f"a new {name}")
    if name != "web":
        trial.newest_worker = replacement.pid


def kill_web_server(trial):
    kill(trial, "web")


def kill_web_process(trial):
    wait_for(trial.app.child("web").children, "a web process")[0].kill()


def kill_live_worker(trial):
    kill(trial, "live")


def kill_short_worker(trial):
    kill(trial, "short")


def kill_long_worker(trial):
    kill(trial, "long")


def kill_beat(trial):
    kill(trial, "beat")


def kill_everything(trial):
    """Then start again, as a reboot would."""
    supervisor = psutil.Process(trial.app.supervisor.pid)
    family = supervisor.children(recursive=True)
    for process in [supervisor, *family]:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    wait_for(lambda: not any(map(is_alive, family)), "the processes to end")
    trial.app.supervisor.wait()
    trial.newest_worker = None
    trial.app.supervisor = trial.app.spawn("serve", "--port", trial.app.port)


def kill_trainer(trial):
    trial.staff.administrator.double_click("/modelos/retreinar/")

    def trainers():
        return [child for child in trial.app.child("long").children() if is_alive(child, "work_on_run")]

    trainer, *others = wait_for(trainers, "the trainer", 120)
    assert not others, "One double click started two trainers"
    time.sleep(trial.staff.draw.uniform(0, 4))
    with suppress(psutil.NoSuchProcess):
        trainer.kill()


def kill_importer(trial):
    texts = [trial.staff.new_text() for _ in range(IMPORTED_ROWS)]
    table = io.StringIO()
    csv.writer(table).writerows([["relato"], *([text] for text in texts)])
    administrator = trial.staff.administrator
    sent = administrator.insist("POST", "/importacoes/", {}, {"file": ("historico.csv", table.getvalue())})
    path = sent.headers["Location"]
    (form,) = lxml.html.fromstring(administrator.insist("GET", path).text).xpath('//form[.//*[@name="start"]]')
    answers = administrator.double_click(path, dict(form.form_values()) | {"unit": 1, "start": "on"})
    assert all(answer.is_redirect for answer in answers), "The import did not start"
    trial.imported += texts
    time.sleep(trial.staff.draw.uniform(0, 1.5))
    kill(trial, "long")


def kill_mail_reader(trial):
    """In the middle of a batch of messages."""
    trial.citizens.send_mail(EMAILS)
    wait_for(lambda: (worker := trial.app.child("short")) and worker.children(), "a message to be parsed")
    time.sleep(trial.staff.draw.uniform(0, 2))
    kill(trial, "short")


def restart_mail_server(trial):
    server = trial.citizens.account.dovecot
    server.stop()
    time.sleep(OUTAGE)
    server.start()


def renumber_mailbox(trial):
    """A new UIDVALIDITY, as after a move to another server."""
    account = trial.citizens.account
    with trial.citizens.delivering, account.open() as client:
        client.create_folder("Nova")
        client.select_folder(account.folder)
        client.copy(client.search(), "Nova")
        client.unselect_folder()
        client.delete_folder(account.folder)
        client.rename_folder("Nova", account.folder)


def damage_model_files(trial):
    """Workers read the files when they start."""
    for path in trial.app.home.glob("models/*/*"):
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    kill(trial, "live")


def deliver_tasks_again(trial):
    trial.app.shell(DELIVER_AGAIN)


def crash_redis(trial):
    crash(trial, trial.redis)


def crash_postgres(trial):
    crash(trial, trial.postgres)


def crash(trial, server):
    server.stop()
    assert not trial.app.is_healthy()
    time.sleep(OUTAGE)
    server.start()


def fill_disk(trial):
    """Only for a trial whose disk is a small file system of its own."""
    assert trial.disk.is_mount()
    filler = trial.disk / "filler"
    end = time.monotonic() + 3 * OUTAGE
    with filler.open("wb", buffering=0) as file:
        while time.monotonic() < end:  # whatever is freed meanwhile is taken too
            try:
                file.write(bytes(2**22))
            except OSError as error:
                assert error.errno == errno.ENOSPC
                time.sleep(0.01)
    filler.unlink()
    if trial.postgres and trial.postgres.process.poll() is not None:
        trial.postgres.start()  # it stops when it cannot write its log, and a service manager restarts it


ANYWHERE = [
    kill_web_server,
    kill_web_process,
    kill_live_worker,
    kill_short_worker,
    kill_long_worker,
    kill_beat,
    kill_everything,
    kill_trainer,
    kill_importer,
    kill_mail_reader,
    restart_mail_server,
    renumber_mailbox,
    damage_model_files,
    deliver_tasks_again,
]
IN_PRODUCTION = [crash_redis, crash_postgres]
