from argparse import ArgumentParser
from typing import Any

from django.utils.translation import gettext as _

from petitions.cli.base import BaseCommand
from petitions.imports import undoing
from petitions.imports.models import Import
from petitions.lib.errors import Refusal
from petitions.office.actors import OPERATOR


class Command(BaseCommand):
    help = "Remove what an import added, except the petitions that someone has worked on since."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("number", type=int, help="as import_petitions printed it")

    def handle(self, *args: Any, **options: Any) -> None:
        batch = Import.objects.exclude(state=Import.State.DRAFT).filter(pk=options["number"]).first()
        if batch is None:
            raise Refusal(_("There is no import %(number)s.") % options)
        undoing.request_undo(OPERATOR, batch)
        undoing.undo(batch)
        batch.refresh_from_db()
        self.stdout.write(_("Removed: %(removed)s. Kept: %(kept)s.") % vars(batch))
        if batch.shared:
            self.stdout.write(_("Kept, because another import has them too: %(shared)s.") % vars(batch))
