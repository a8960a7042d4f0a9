"""Matching the names of places and units, however they are spelled."""

import re
from collections.abc import Mapping
from functools import cache

from pyUFbr.baseuf import ufbr

from petitions.ml.text import fold

_STATES = [state.lower() for state in ufbr.list_uf]
_WITH_STATE = re.compile(rf"(.*\w)\W+({'|'.join(_STATES)})\W*")


def name_key(name: str) -> str:
    """The name without case, accents, spaces or punctuation."""
    return "".join(filter(str.isalnum, fold(name)))


def find_place[T](name: str, by_key: Mapping[str, T]) -> T | None:
    """Find a place among those keyed by `name_key(str(place))`. Either name may end in its state: "Maringá/PR"."""
    if name_key(name) in by_key:
        return by_key[name_key(name)]
    key, state = _split_state(name)
    if state:
        return by_key[key] if key in by_key and state in _likeliest_states(key, by_key) else None
    with_state = {each: by_key[key + each] for each in _STATES if key + each in by_key}
    found = {each: place for each, place in with_state.items() if _split_state(str(place)) == (key, each)}
    if len(found) > 1:
        found = {each: found[each] for each in _likeliest_states(key, by_key) if each in found}
    return next(iter(found.values())) if len(found) == 1 else None


def _split_state(name: str) -> tuple[str, str]:
    match = _WITH_STATE.fullmatch(fold(name))
    return (name_key(match[1]), match[2]) if match else (name_key(name), "")


def _likeliest_states(key: str, listed: Mapping[str, object]) -> list[str]:
    """Of the states that have a municipality of this name, those that hold most of the office's list."""
    states = [state for state in _STATES if key in _municipalities(state)] or _STATES
    counts = {
        state: sum(each in listed or each + state in listed for each in _municipalities(state)) for state in states
    }
    return [state for state in states if counts[state] == max(counts.values())]


@cache
def _municipalities(state: str) -> set[str]:
    """From IBGE's table."""
    return set(map(name_key, ufbr.list_cidades(state.upper())))
