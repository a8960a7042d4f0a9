"""Yes and no, as people write them in spreadsheets."""

from petitions.ml.text import fold

YES = ("sim", "s", "x", "1", "true", "verdadeiro", "yes")
NO = ("nao", "n", "0", "false", "falso", "no")


def parse_boolean(cell: str) -> bool | None:
    word = "".join(filter(str.isalnum, fold(cell)))
    return word in YES if word in YES or word in NO else None


def format_boolean(value: bool) -> str:
    return "sim" if value else "não"
