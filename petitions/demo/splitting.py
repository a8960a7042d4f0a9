"""A petition with several matters that waits to be split, and one that has been."""

from petitions.demo.office import SEAT
from petitions.intake.registration import register
from petitions.office.models import Area, User
from petitions.records.models import Channel, Petition
from petitions.review import labelling
from petitions.screening import risk
from petitions.splitting import splits
from petitions.splitting.shares import ACCOUNT, Excerpt, Share

WAITING = (
    "Sou mãe de três filhos e não sei mais a quem recorrer. O posto de saúde está sem o remédio de asma desde "
    "agosto, e a farmácia do SUS não dá previsão. Pedi vaga na creche municipal há um ano, e a secretaria de "
    "educação não faz a matrícula. O pai deles não paga a pensão alimentícia faz seis meses. E a companhia de "
    "luz fez uma cobrança indevida de 900 reais na minha fatura."
)
SPLIT = {
    "HEA": "Espero uma cirurgia de catarata pelo SUS há dois anos, e a secretaria de saúde não dá previsão.",
    "ENV": "Quero avisar também que estão derrubando a mata da nascente, com trator, atrás do meu sítio.",
}


def add_splits() -> None:
    clerk, prosecutor = (User.objects.get(username=name) for name in ("atendente", "promotora"))
    text = " ".join(SPLIT.values())
    waiting, petition = (
        register(clerk, Petition(text=each, name=name, channel=Channel.IN_PERSON, municipality=SEAT))[0]
        for each, name in ((WAITING, "Sandra Prado Duarte"), (text, "Darci Moraes Freitas"))
    )
    labelling.end_blind_review(waiting)  # if the draw fell on it
    risk.screen([petition])
    petition.refresh_from_db()
    shares = [
        Share([Excerpt(ACCOUNT, text.index(words), text.index(words) + len(words))], Area.objects.get(pk=code))
        for code, words in SPLIT.items()
    ]
    splits.split(prosecutor, petition.pk, petition.revision, shares)
