from petitions.office.models import Area
from petitions.splitting.shares import ACCOUNT, Excerpt, Share

OPENING = "Sou mãe de dois filhos."
HEALTH = "O posto está sem dentista desde agosto."
SCHOOL = "A caçula espera vaga na creche há um ano."
TEXT = f"{OPENING} {HEALTH} {SCHOOL}"


def excerpt(text, words, source=ACCOUNT):
    return Excerpt(source, text.index(words), text.index(words) + len(words))


def share(petition, code, *passages, **more):
    return Share([excerpt(petition.text, words) for words in passages], code and Area.objects.get(pk=code), **more)


def proposal(text, **passages):
    return [{"label": code, "spans": [list(excerpt(text, words)[1:])]} for code, words in passages.items()]
