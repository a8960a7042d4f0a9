"""The plurals that Snowball's Portuguese stemmer does not join with their singular. Words come without accents."""

import re

_UNCHANGED = "cais demais depois deus dois jamais luis mais pois quis seis tres"
_ADD_S = "boi heroi lei mae mamae pai papai rei samurai"
_IL_TO_IS = (
    "ardil barril canil cantil civil covil estudantil fabril febril funil fuzil gentil gradil hostil imbecil "
    "infantil juvenil mercantil perfil quadril refil senil sutil"
)
_IL_TO_EIS = (
    "agil contabil debil dificil docil esteril facil fertil fossil fragil habil inutil missil portatil projetil "
    "reptil textil util volatil"
)
_IRREGULAR = {
    **{word: word for word in _UNCHANGED.split()},
    **{f"{word}s": word for word in _ADD_S.split()},
    **{f"{word[:-1]}s": word for word in _IL_TO_IS.split()},
    **{f"{word[:-2]}eis": word for word in _IL_TO_EIS.split()},
}
_RULES = [
    (re.compile(plural), ending)
    for plural, ending in [
        (r"(?<=.)(oes|aes|aos)$", "ao"),  # petições, cães, mãos
        (r"(?<=.[aeou])is$", "l"),  # hospitais, móveis, lençóis, azuis
        (r"(?<=.)ns$", "m"),  # homens
        (r"(?<=^..[aeiou])s$", ""),  # ruas, tios: the stemmer leaves a word this short alone
    ]
]


def singular(word: str) -> str:
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    for plural, ending in _RULES:
        if plural.search(word):
            return plural.sub(ending, word)
    return word
