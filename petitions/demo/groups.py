"""One water outage: a group that is already decided, later reports of it, and a look-alike from another town."""

from datetime import timedelta

from django.utils import timezone

from petitions.demo.office import SEAT
from petitions.groups import joining
from petitions.intake.registration import register
from petitions.office.models import Area, User
from petitions.records.models import Channel, Petition
from petitions.review import labelling
from petitions.review.labelling import Choice

DECIDED = [
    "Estamos sem água no Jardim Ipuaçu desde domingo. Dizem que rompeu uma adutora e não dão prazo.",
    "tres dia sem uma gota na torneira aki no ipuaçu, to comprando galao pra lava a louça",
    "Tenho um salão de beleza no Jardim Ipuaçu e estou de portas fechadas por falta de água.",
]
LATER = [
    "O caminhão-pipa passou só em duas ruas do Ipuaçu, e o resto do bairro continua sem água.",
    "A associação de moradores do Jardim Ipuaçu pede providências pelo desabastecimento de 900 casas.",
    "Minha padaria não abre desde que a adutora rompeu. Sem água, perdi as encomendas da semana.",
    "A água voltou de madrugada no Ipuaçu, marrom, e acabou de novo depois de uma hora.",
]
LOOK_ALIKE = "Estamos sem água na Vila Tapera desde domingo, e a companhia não dá prazo."


def add() -> None:
    clerk, prosecutor = (User.objects.get(username=name) for name in ("atendente", "promotora"))

    def file(text: str, days_ago: int, municipality: str = SEAT) -> Petition:
        received = timezone.now() - timedelta(days=days_ago)
        draft = Petition(text=text, municipality=municipality, channel=Channel.WHATSAPP, received=received)
        petition, _is_new = register(clerk, draft)
        labelling.end_blind_review(petition)  # if the draw fell on it
        return petition

    first, *others = (file(text, days_ago=3) for text in DECIDED)
    ticked = {each.pk: each.revision for each in others}
    joining.join(prosecutor, first.pk, first.revision, ticked, Choice(Area.objects.get(pk="CON")))
    for text in LATER:
        file(text, days_ago=1)
    file(LOOK_ALIKE, days_ago=1, municipality="Serra Clara")
