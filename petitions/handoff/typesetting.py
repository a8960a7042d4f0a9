"""Setting the PDF with Typst. It runs in a child process, and so imports no models."""

import json
import re
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import typst

from petitions.lib.errors import Refusal

TEMPLATE = Path(__file__).with_name("dossier.typ")

_LINE_BREAKS = re.compile("\r\n?|[\x0b\x0c\x85\u2028\u2029]")
_CONTROLS = re.compile("[\x00-\x09\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")


def typeset(contents: dict[str, Any], folder: Path) -> bytes:
    """`folder` has the files that `contents` names. Texts go in as data, so none is ever read as markup."""
    plain = "\n\n".join(f"{each['title']}\n\n{each['text']}" for each in contents["texts"])
    (folder / "relato.txt").write_text(plain, "utf-8-sig")
    (folder / "contents.json").write_text(json.dumps(_printable(contents)))
    main = TEMPLATE.copy_into(folder)
    # Typst brings Libertinus. matplotlib brings DejaVu, and Last Resort, which draws any character's script.
    package = Path(find_spec("matplotlib").origin).parent  # type: ignore[arg-type, union-attr]
    fonts = typst.Fonts(include_system_fonts=False, font_paths=[package / "mpl-data/fonts/ttf"])
    try:
        return typst.compile(main, root=folder, font_paths=fonts)
    except typst.TypstError as error:
        raise Refusal(error.message) from error


def _printable(value: Any) -> Any:
    match value:
        case str():
            return _CONTROLS.sub(" ", _LINE_BREAKS.sub("\n", value))
        case dict():
            return {key: _printable(each) for key, each in value.items()}
        case list() | tuple():
            return list(map(_printable, value))
    return value
