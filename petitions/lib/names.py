import re

from petitions.ml.text import fold

_STATES = "ac|al|am|ap|ba|ce|df|es|go|ma|mg|ms|mt|pa|pb|pe|pi|pr|rj|rn|ro|rr|rs|sc|se|sp|to"
_STATE_AT_END = re.compile(rf"\W(?:{_STATES})\W*$")


def key_of(name: str) -> str:
    """What every spelling of a name has in common."""
    return "".join(filter(str.isalnum, fold(name)))


def place_keys(name: str) -> list[str]:
    """The keys to look a place up by, best first: as it is written, and without the state of "Maringá/PR"."""
    return [key_of(name), key_of(_STATE_AT_END.sub("", fold(name)))]
