"""A petition with several matters that waits to be split, and one that has been."""

from petitions.demo.office import SEAT
from petitions.intake.registration import register
from petitions.office.models import Area, User
from petitions.records.models import Channel, Petition
from petitions.screening import risk
from petitions.splitting import splits
from petitions.splitting.shares import ACCOUNT, Excerpt, Share

WAITING = (
    "Sou mãe de três filhos e não sei mais a quem recorrer. O posto de saúde está sem o remédio de asma do mais "
    "velho desde agosto. A caçula está há um ano na fila da creche e nunca chamam. O pai deles não paga a pensão "
    "alimentícia faz seis meses. E a companhia de luz me cobrou uma conta de 900 reais que eu não gastei."
)
SPLIT = {
    "HEA": "Espero uma cirurgia de catarata pelo SUS há dois anos, e a secretaria de saúde não dá previsão.",
    "ENV": "Quero avisar também que estão derrubando a mata da nascente, com trator, atrás do meu sítio.",
}


def add_splits() -> None:
    clerk, prosecutor = (User.objects.get(username=name) for name in ("atendente", "promotora"))
    text = " ".join(SPLIT.values())
    _waiting, petition = (
        register(clerk, Petition(text=each, name=name, channel=Channel.IN_PERSON, municipality=SEAT))[0]
        for each, name in ((WAITING, "Sandra Prado Duarte"), (text, "Darci Moraes Freitas"))
    )
    risk.screen([petition])
    petition.refresh_from_db()
    shares = [
        Share([Excerpt(ACCOUNT, text.index(words), text.index(words) + len(words))], Area.objects.get(pk=code))
        for code, words in SPLIT.items()
    ]
    splits.split(prosecutor, petition.pk, petition.revision, shares)
