import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _

from petitions.cli.base import BaseCommand, parse_pair, write_output
from petitions.exports.files import CONTENT_TYPES, export
from petitions.lib.errors import Refusal
from petitions.office.actors import OPERATOR
from petitions.records.filters import PetitionFilter
from petitions.records.models import Petition


class Command(BaseCommand):
    help = "Export petitions to standard output, or to a file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add, filters = parser.add_argument, ", ".join(PetitionFilter.base_filters)
        add("--format", choices=CONTENT_TYPES, help="default: the output's extension, or else jsonl")
        add("--output", "--out", "-o", type=Path, metavar="FILE")
        add("--masked", action="store_true", help="replace names, documents, contacts and addresses")
        add("--filter", action="append", default=[], metavar="NAME=VALUE", help=f"as in the list page: {filters}")

    def handle(self, *args: Any, **options: Any) -> None:
        output, wanted = options["output"], dict(map(parse_pair, options["filter"]))
        extension = output.suffix[1:].lower() if output else ""
        format = options["format"] or (extension if extension in CONTENT_TYPES else "jsonl")
        if format == "xlsx" and not output and sys.stdout.isatty():
            raise Refusal(_("Name the file with --output."))
        chosen = PetitionFilter(wanted, Petition.objects.all())
        if wrong := (wanted.keys() - chosen.filters.keys()) | set(chosen.errors):
            raise Refusal(_("The filter “%(name)s” was not understood.") % {"name": min(wrong)})
        write_output(export(OPERATOR, chosen.qs, format, masked=options["masked"]), output)
