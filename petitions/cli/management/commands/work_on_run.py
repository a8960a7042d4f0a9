import os
from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from petitions.cli.base import BaseCommand
from petitions.learning.models import Run
from petitions.learning.runs.execution import execute


class Command(BaseCommand):
    help = "Do a run that the long worker has claimed. The worker calls this; people call `retrain`."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("run", type=int)

    def handle(self, *, run: int, **options: Any) -> None:
        if not (claimed := Run.objects.filter(pk=run, state=Run.State.RUNNING).first()):
            raise CommandError(f"Run {run} is not under way.")
        os.nice(5)  # on top of the worker's own
        execute(claimed)
