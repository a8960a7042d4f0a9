from classifier.text.folding import fold


def key_of(name: str) -> str:
    """What every spelling of a name has in common."""
    return "".join(filter(str.isalnum, fold(name)))
