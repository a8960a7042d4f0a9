"""The `triagem` command. Django is imported late, as each command first sets environment variables."""

import argparse
import gc
import logging
import os
import runpy
import sys

from petitions.config.paths import DEMO_HOME
from petitions.config.supervisor import die_with_supervisor
from petitions.lib.errors import Refusal
from petitions.ml.models import ClassifierError

# These commands work on the schema or the source, and must find the database as it is.
WITHOUT_MIGRATING = {
    *("help", "--help", "-h", "version", "--version", "check", "diffsettings", "dbshell"),
    *("makemigrations", "migrate", "showmigrations", "sqlmigrate", "makemessages", "compilemessages"),
}


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "petitions.config.settings")
    gc.set_threshold(20_000)  # at Python's 700, collecting takes a sixth of the time that a model takes to load
    try:
        match arguments:
            case ["classifier", *rest]:
                sys.argv = ["classifier", *rest]
                runpy.run_module("classifier", run_name="__main__")
            case ["manage", *rest]:
                manage(rest)
            case [first, *_] if not first.startswith("-") or first in ("-h", "--help"):
                run(parser().parse_args(arguments))
            case _:
                run(parser().parse_args(["serve", *arguments]))
    except (Refusal, ClassifierError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)


def parser() -> argparse.ArgumentParser:
    listening = argparse.ArgumentParser(add_help=False)
    listening.add_argument("--host", default="127.0.0.1", help="address to listen on (default: %(default)s)")
    listening.add_argument("--port", type=int, default=8000, help="port to listen on (default: %(default)s)")
    single = argparse.ArgumentParser(add_help=False)
    single.add_argument("--supervised", action="store_true", help=argparse.SUPPRESS)

    root = argparse.ArgumentParser("triagem", description="Triage of citizens' petitions.")
    root.set_defaults(supervised=False)
    add = root.add_subparsers(dest="command", required=True, metavar="COMMAND").add_parser
    add("serve", parents=[listening], help="run the web server, the workers and beat (the default)")
    add("demo", parents=[listening], help="the same, with sample petitions in a folder of their own")
    add("manage", help="import, export, retrain, back up and more: see `manage help`")
    add("classifier", help="train and evaluate on files: see `classifier --help`")
    web = add("web", parents=[listening, single], help="run the web server alone")
    web.add_argument("--socket", type=int, help=argparse.SUPPRESS)
    worker = add("worker", parents=[single], help="run one worker alone")
    worker.add_argument("queue", choices=["live", "short", "long"])
    add("beat", parents=[single], help="run the scheduler alone")
    return root


def manage(arguments: list[str]) -> None:
    from django.core.management import execute_from_command_line

    set_up(migrating=bool(arguments) and arguments[0] not in WITHOUT_MIGRATING)
    execute_from_command_line(["triagem manage", *arguments])


def run(options: argparse.Namespace) -> None:
    if options.supervised:
        die_with_supervisor()
    if options.command == "demo":
        os.environ["TRIAGEM_HOME"] = os.environ.get("TRIAGEM_HOME") or str(DEMO_HOME)
        # A demo touches none of the office's servers.
        for name in ("DATABASE_URL", "CELERY_BROKER_URL", "EMAIL_URL", "OIDC_ISSUER", "TRIAGEM_PUBLIC_URL"):
            os.environ.pop(name, None)
            os.environ.pop(f"{name}_FILE", None)
    if options.command in ("serve", "demo"):
        os.environ.setdefault("TRIAGEM_URL", f"http://127.0.0.1:{options.port}")
    if options.command == "worker" and options.queue != "long":
        os.environ.setdefault("OMP_NUM_THREADS", "1")  # single texts gain nothing from more
    if options.command == "worker" and options.queue == "long":
        os.nice(10)  # pages, live suggestions and screening go first

    set_up(migrating=not options.supervised)
    sys.excepthook = lambda kind, error, trace: logging.critical("Stopped by an error", exc_info=error)

    from petitions.config import celery, launcher, webserver

    match options.command:
        case "serve" | "demo":
            launcher.launch(options.host, options.port, demo=options.command == "demo")
        case "web":
            if options.socket is None:
                options.socket = launcher.listen(options.host, options.port).detach()
                launcher.print_first_run_link()
            webserver.WebServer(f"fd://{options.socket}").run()
        case "worker":
            celery.run_worker(options.queue)
        case "beat":
            celery.run_beat()


def set_up(*, migrating: bool) -> None:
    import django
    from django.core.exceptions import ImproperlyConfigured
    from django.db import DatabaseError

    os.umask(0o077)  # the database, the queues and exports hold petitions
    try:
        django.setup()
        if migrating:
            from petitions.config.migrating import migrate

            migrate()
    except DatabaseError as error:
        raise Refusal(f"The database could not be opened: {error}") from error
    except (ImproperlyConfigured, OSError, ValueError) as error:
        raise Refusal(f"Triagem could not start: {error}") from error


if __name__ == "__main__":
    main()
