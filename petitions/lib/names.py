import re
from collections.abc import Mapping

from petitions.ml.text import fold

_STATES = "ac al am ap ba ce df es go ma mg ms mt pa pb pe pi pr rj rn ro rr rs sc se sp to".split()  # noqa: SIM905
_WITH_STATE = re.compile(rf"(.*\w)\W+({'|'.join(_STATES)})\W*")


def key_of(name: str) -> str:
    """What every spelling of a name has in common."""
    return "".join(filter(str.isalnum, fold(name)))


def find_place[T](name: str, by_key: Mapping[str, T]) -> T | None:
    """Find a place among those keyed by `key_of(str(place))`. Either name may end in its state: "Maringá/PR"."""
    if key_of(name) in by_key:
        return by_key[key_of(name)]
    key, state = _split_state(name)
    if not state:
        with_state = (by_key[key + each] for each in _STATES if key + each in by_key)
        found = [place for place in with_state if _split_state(str(place))[0] == key]
        return found[0] if len(found) == 1 else None
    if key not in by_key:
        return None
    # A place listed with no state lies in one that the list names, other than to tell two namesakes apart.
    listed = (_split_state(str(place)) for place in by_key.values())
    states = {its_state for its_key, its_state in listed if its_key not in by_key}
    return by_key[key] if state in states or not states else None


def _split_state(name: str) -> tuple[str, str]:
    match = _WITH_STATE.fullmatch(fold(name))
    return (key_of(match[1]), match[2]) if match else (key_of(name), "")
