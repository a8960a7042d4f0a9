"""An aide's proposals, and a complaint about a prosecutor."""

from petitions.demo import office
from petitions.intake.registration import register
from petitions.office.models import Area, Unit, User
from petitions.records.models import Channel, Petition, RestrictedRoute, State
from petitions.review import proposals
from petitions.review.labelling import Choice
from petitions.screening import risk

COMPLAINT = (
    "Fui três vezes à promotoria da saúde por causa da cirurgia do meu pai. O promotor Otávio Fictício não me "
    "recebeu em nenhuma delas, e o pedido está parado há oito meses sem resposta."
)
PROPOSALS = 3


def add(aide: User) -> None:
    """The central desk stands in for the inspectorate."""
    RestrictedRoute(pk=1, unit=Unit.objects.get(name=office.DESK)).save()
    clerk = User.objects.get(username="iara")
    register(clerk, Petition(text=COMPLAINT, channel=Channel.IN_PERSON, municipality="Rio das Garças"))

    # Until it is screened a petition is secret, and so out of an aide's reach.
    waiting = Petition.objects.filter(state=State.WAITING, unit__in=aide.unit_ids, screened=False)
    risk.screen(list(waiting.exclude(clerk_area=None).order_by("received")[: 2 * PROPOSALS]))
    for petition in proposals.to_prepare(aide).exclude(clerk_area=None).order_by("received")[:PROPOSALS]:
        choice = Choice(Area.objects.get(pk=petition.clerk_area_id))
        proposals.propose(
            aide, petition.pk, petition.revision, choice, "Não achei procedimento sobre o mesmo fato."
        )
