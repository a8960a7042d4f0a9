"""What the commands share: a base class, reading and writing files, and the --column option."""

import io
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

from django.core import management
from django.utils.translation import gettext as _

from petitions.lib import limits
from petitions.lib.errors import Refusal
from petitions.tables import Columns, Table, read_table


class BaseCommand(management.BaseCommand):
    requires_system_checks = []  # they would import every view

    def log(self, line: str) -> None:
        self.stderr.write(line, style_func=str)


@contextmanager
def file_errors(path: Path) -> Iterator[None]:
    """Turn an OSError into a refusal that names the file."""
    try:
        yield
    except OSError as error:
        raise Refusal(f"{path}: {error.strerror or error}.") from error


@contextmanager
def atomic_write(path: Path) -> Iterator[IO[bytes]]:
    """Write a file that only its owner reads, and that takes its name only once it is whole."""
    with file_errors(path):
        if path.exists() and not path.is_file():  # such as /dev/stdout
            with path.open("wb") as stream:
                yield stream
            return
        with NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.", delete=False) as file:
            try:
                yield file
                file.flush()
                os.fsync(file.fileno())
                Path(file.name).replace(path)
            finally:
                Path(file.name).unlink(missing_ok=True)


def write_output(pieces: Iterable[bytes], path: Path | None = None) -> None:
    """To a file, or to standard output in UTF-8 whatever the locale."""
    if path is None:
        with file_errors(Path("stdout")):
            sys.stdout.buffer.writelines(pieces)
            sys.stdout.buffer.flush()
        return
    with atomic_write(path) as file:
        file.writelines(pieces)


def read_columns(path: Path, columns: Columns, chosen: Sequence[str], *, trim: bool = True) -> Table:
    """`chosen` are the FIELD=COLUMN options. An empty COLUMN leaves the field out."""
    named = dict(map(parse_pair, chosen))
    if unknown := named.keys() - columns.keys():
        message = _("There is no field “%(name)s”. The fields are: %(names)s.")
        raise Refusal(message % {"name": min(unknown), "names": ", ".join(columns)})
    wanted = {field: [named[field]] if named.get(field) else names for field, names in columns.items()}
    with file_errors(path), path.open("rb") as file:
        whole = file if file.seekable() else io.BytesIO(file.read(limits.TABLE_BYTES + 1))
        table = read_table(whole, wanted, ["text"], trim=trim)
    titles = [title.casefold() for title in table.header]
    for field, title in named.items():
        table.mapping.pop(field, None)
        if title.casefold() in titles:
            table.mapping[field] = titles.index(title.casefold())
        elif title:
            table.require(field)
    return table


def require_text(table: Table) -> None:
    try:
        table.require("text")
    except Refusal as refusal:
        hint = _("Name it with --column text=COLUMN.")
        raise Refusal(f"{refusal} {hint}") from refusal


def parse_pair(option: str) -> tuple[str, str]:
    name, equals, value = option.rpartition("=")
    if not equals:
        raise Refusal(_("“%(option)s” should have the form NAME=VALUE.") % {"option": option})
    return name.strip(), value.strip()
