from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _

from petitions.backups.restoring import restore
from petitions.cli.base import BaseCommand, file_errors


class Command(BaseCommand):
    help = "Load a backup into a new office, on either database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--replace", action="store_true", help="erase the data that this office already has")

    def handle(self, *args: Any, **options: Any) -> None:
        with file_errors(options["file"]):
            manifest = restore(options["file"], self.log, replace=options["replace"])
        facts = {"made": manifest["created"], "count": manifest["tables"]["intake.petition"]["rows"]}
        self.stdout.write(_("Restored the backup of %(made)s. Petitions: %(count)s.") % facts)
