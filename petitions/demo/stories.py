"""What happens to each fictional petition. A story calls the real services, and yields when it has to wait."""

import random
import tomllib
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from django.utils import timezone

from petitions.demo.office import COMARCAS, SEAT
from petitions.inbox import receiving
from petitions.intake.registration import Registrar, store
from petitions.office.models import Area, Unit, User
from petitions.records import deadlines, secrecy
from petitions.records.models import Channel, Identity, Outcome, Petition, Priority, State
from petitions.review import decisions
from petitions.review.labelling import Choice
from petitions.screening import alerts

Story = Iterator[datetime]

HISTORY_DAYS = 200
CHANNELS = {
    Channel.IN_PERSON: 44, Channel.WHATSAPP: 18, Channel.PHONE: 13, Channel.EMAIL: 12, Channel.OMBUDSMAN: 9,
    Channel.OFFICIAL_LETTER: 2, Channel.LETTER: 2,
}  # fmt: skip
# The area that each is most easily taken for.
MISTAKEN_FOR = {
    "CHI": "FAM", "CIV": "CON", "CON": "CIV", "CRI": "CIV", "DIS": "HEA", "DOM": "CRI", "EDU": "CHI",
    "ELD": "FAM", "ELE": "MIS", "ENV": "URB", "FAM": "CHI", "HEA": "CON", "HUM": "CRI", "LAB": "SOC",
    "MIS": "CRI", "REG": "CIV", "SOC": "LAB", "URB": "ENV",
}  # fmt: skip
PRIORITIES = {
    "CHI": Priority.CHILD, "DIS": Priority.DISABILITY, "DOM": Priority.DOMESTIC_VIOLENCE, "ELD": Priority.OVER_60,
}  # fmt: skip
GIVEN_NAMES = ["Adriana", "Célia", "Eliane", "Joana", "Lúcia", "Neusa", "Darci", "Valdeci", "Rosana", "Ivone"]
SURNAMES = ["Almeida", "Barbosa", "Cardoso", "Duarte", "Freitas", "Kowalski", "Moraes", "Nogueira", "Prado"]


class Stories:
    def __init__(self, seed: int = 2) -> None:
        self.random = random.Random(seed)
        self.now = timezone.now()
        self.clock = self.now  # the fictional time of the step being played
        self.registrar = Registrar()
        self.areas = Area.objects.in_bulk()
        self.clerks = list(User.objects.filter(is_clerk=True).order_by("pk"))
        self.prosecutors = {unit.pk: next(iter(User.prosecutors_of(unit.pk)), None) for unit in Unit.objects.all()}

    def all(self) -> Iterator[Story]:
        for label, lines in _read("history.toml").items():
            for text in lines.splitlines():
                yield self._past(label, text)
        for entry in _read("queue.toml")["petition"]:
            yield self._present(entry)

    def _past(self, label: str, text: str) -> Story:
        """A petition that has been through triage, or nearly."""
        yield _in_office_hours(self.now - timedelta(days=self.random.uniform(8, HISTORY_DAYS)))
        clerk = self.random.choices(self.clerks, [7, 2, 1])[0]
        # Already screened, or the worker's risk model would raise alerts on petitions that left triage long ago.
        petition = self._register(clerk, text, blind=self._chance(0.08), screened=True, **self._form(label, clerk))
        secrecy.release_screened(Petition.objects.filter(pk=petition.pk))
        if petition.urgent:
            yield self.clock + timedelta(minutes=self.random.uniform(2, 12))
            alerts.answer(self._prosecutor(petition.unit_id), petition.pk)
        else:
            yield self._later(hours=20)
        if label in Outcome.values:
            self._decide(petition, Choice(outcome=Outcome(label)))
            return
        misrouted = self._chance(0.09)
        self._decide(petition, Choice(self.areas[MISTAKEN_FOR[label] if misrouted else label]))
        if misrouted:
            yield self._later(hours=24)
            if petition.destination and not petition.destination.outside:
                self._return(petition, label, "O relato trata de outra área, fora da nossa atribuição.")
                yield self._later(hours=12)
            else:
                decision = petition.decisions.latest("pk")
                assert decision.user is not None
                decisions.undo(decision.user, petition.pk, decision.pk)
            self._decide(petition, Choice(self.areas[label]))
        if petition.destination:
            yield self._later(hours=30)
            if petition.destination.outside:
                receiving.record_hand_off(clerk, petition.pk, "Enviado por ofício.")
            else:
                receiving.acknowledge(self._prosecutor(petition.destination_id), petition.pk)

    def _present(self, entry: dict[str, Any]) -> Story:
        """A petition that is still in triage."""
        yield self.now - timedelta(hours=entry["hours"])
        clerk = User.objects.get(username=entry.get("clerk", "atendente"))
        fields = {"municipality": clerk.units.get().municipality} | entry["fields"]
        petition = self._register(clerk, entry["text"], blind=entry.get("blind", False), **fields)
        if stage := entry.get("stage"):
            yield self.clock + timedelta(hours=20)
        if stage == "extended":
            reason = "Aguardando os documentos que a associação ficou de enviar."
            assert petition.due is not None
            deadlines.extend(self._prosecutor(petition.unit_id), petition.pk, petition.due + timedelta(60), reason)
        elif stage:
            self._decide(petition, Choice(self.areas[entry.get("mistaken", entry["area"])]))
        if stage == "returned":
            yield self.clock + timedelta(days=2)
            self._return(petition, entry["area"], entry["reason"])

    def _form(self, label: str, clerk: User) -> dict[str, Any]:
        """What a clerk enters, who now and then picks the wrong area, or none."""
        comarca = clerk.units.get().municipality
        elsewhere = comarca == SEAT and self._chance(0.12)
        places = COMARCAS[self.random.choice(list(COMARCAS)) if elsewhere else comarca]
        guess = MISTAKEN_FOR.get(label) if self._chance(0.2) else label
        informant = label in ("MIS", "ENV", "ELE") and self._chance(0.6)
        return {
            "channel": self.random.choices(list(CHANNELS), list(CHANNELS.values()))[0],
            "municipality": places[0] if self._chance(0.6) else self.random.choice(places),
            "clerk_area_id": guess if guess in self.areas and self._chance(0.85) else None,
            "priorities": [PRIORITIES[label]] if label in PRIORITIES else [],
            "identity": self.random.choice(list(Identity)[1:]) if informant else Identity.IDENTIFIED,
        }

    def _register(self, clerk: User, text: str, *, blind: bool, **fields: Any) -> Petition:
        person = {
            "name": f"{self.random.choice(GIVEN_NAMES)} {' '.join(self.random.sample(SURNAMES, 2))}",
            "contact": f"(00) 90000-{self.random.randrange(10_000):04d}",
        }
        petition = Petition(
            text=text,
            created=self.clock,
            received=self.clock,
            unit_id=clerk.unit_ids[0],
            registered_by=clerk,
            lot=self.random.getrandbits(31),
            **person | fields,
        )
        entry = self.registrar.complete(petition)
        petition.blind = blind and not petition.urgent
        # Not `register`, whose task for each would put the history ahead of the live queue.
        return store(clerk, [entry])[0]

    def _decide(self, petition: Petition, choice: Choice) -> None:
        petition.refresh_from_db()
        prosecutor = self._prosecutor(petition.unit_id)
        decisions.decide(prosecutor, petition.pk, petition.revision, choice)
        petition.refresh_from_db()
        if petition.state == State.CONFIRMING:
            decisions.confirm_destination(prosecutor, petition.pk)
            petition.refresh_from_db()

    def _return(self, petition: Petition, area: str, reason: str) -> None:
        receiving.return_to_sender(
            self._prosecutor(petition.destination_id), petition.pk, reason, self.areas[area]
        )

    def _prosecutor(self, unit_id: int | None) -> User:
        prosecutor = self.prosecutors[unit_id or 0]
        assert prosecutor is not None
        return prosecutor

    def _chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def _later(self, hours: float) -> datetime:
        """After a wait with this median, and a long tail."""
        wait = timedelta(hours=hours * self.random.lognormvariate(0, 0.9))
        return min(_in_office_hours(self.clock + wait), self.now)


def _in_office_hours(moment: datetime) -> datetime:
    moment = timezone.localtime(moment)
    while moment.weekday() >= 5 or not 9 <= moment.hour < 18:
        moment += timedelta(hours=5)
    return moment


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))
