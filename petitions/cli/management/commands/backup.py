from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _

from petitions.backups import restoring, saving
from petitions.cli.base import BaseCommand, atomic_write, file_errors
from petitions.lib.errors import Refusal


class Command(BaseCommand):
    help = "Write the database, attachments and models to one file. The app may be in use."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, **options: Any) -> None:
        path = options["file"]
        if path.is_file() and path.stat().st_size and not _may_replace(path):
            raise Refusal(_("%(file)s already exists. Choose another name.") % {"file": path})
        with atomic_write(path) as file:
            manifest = saving.save(file, self.log)
        count = manifest["tables"]["intake.petition"]["rows"]
        self.stdout.write(_("Backup written to %(file)s. Petitions: %(count)s.") % {"file": path, "count": count})


def _may_replace(path: Path) -> bool:
    """Only an earlier backup, and never with that of an empty office, as a mistyped TRIAGEM_HOME would make."""
    try:
        with file_errors(path):
            earlier = restoring.read_manifest(path)
    except Refusal:
        return False
    return restoring.holds_data() or not earlier["tables"]["intake.petition"]["rows"]
