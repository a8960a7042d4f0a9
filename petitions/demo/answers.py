"""Answers to citizens: a wait for details, a notice to deliver, one that can be appealed, and an appeal."""

from datetime import timedelta

from django.utils import timezone

from petitions.answers import acknowledgement, appeals, configuration, details, notices
from petitions.answers.models import AnswerSettings, Status
from petitions.demo.office import SEAT
from petitions.intake.registration import register
from petitions.office.actors import OPERATOR
from petitions.office.models import User
from petitions.records.closing import ClosingReason
from petitions.records.models import Channel, Petition
from petitions.review import decisions
from petitions.review.labelling import Choice
from petitions.screening import risk

CITIZEN = "Pedro Provável"


def protocol_and_code() -> tuple[str, str] | None:
    """Of a closed petition, with which to try the status page."""
    petition = Petition.objects.filter(name=CITIZEN).first()
    return (petition.protocol, acknowledgement.open_correspondence(petition)) if petition else None


def add() -> None:
    config = AnswerSettings.get()
    config.enabled = True
    configuration.save_settings(OPERATOR, config)
    clerk, prosecutor = (User.objects.get(username=name) for name in ("atendente", "promotora"))

    def file(name: str, text: str) -> Petition:
        fields = {"name": name, "contact": "(00) 90000-0000", "municipality": SEAT, "channel": Channel.IN_PERSON}
        petition, _is_new = register(clerk, Petition(text=text, **fields))
        risk.screen([petition])
        petition.refresh_from_db()
        acknowledgement.open_correspondence(petition)
        return petition

    def close(petition: Petition, reason: ClosingReason, *, delivered: bool) -> Petition:
        decisions.decide(prosecutor, petition.pk, petition.revision, Choice(reason=reason))
        notice = notices.prepare(clerk, petition.pk)
        if delivered:
            notices.record_delivery(clerk, petition.pk, notice.pk, Status.IN_PERSON)
        return petition

    vague = file("Neusa Pretensa", "Tem uma firma jogando entulho perto do córrego, quase toda semana.")
    question = "Qual é o nome da empresa, e em que rua fica o córrego? Se puder, envie uma foto."
    details.ask(prosecutor, vague.pk, question, timezone.localdate() + timedelta(days=10))

    fence = file("Osmar Aparente", "Meu vizinho não quer dividir o custo da cerca entre os nossos terrenos.")
    close(fence, ClosingReason.NOT_OURS, delivered=False)

    bus = file("Lúcia Virtual", "O ônibus escolar deixou de passar na estrada do nosso bairro.")
    close(bus, ClosingReason.HANDLED, delivered=True)
    appeals.appeal(bus, "O ônibus voltou só por uma semana. As crianças estão de novo sem transporte.")

    change = file(CITIZEN, "A padaria me devolveu o troco em balas, e faltaram dez centavos.")
    close(change, ClosingReason.INSIGNIFICANT, delivered=True)
