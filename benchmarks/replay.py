"""An office whose people are simulated and whose software is real. A corpus's labels stand for the truth.

Careful reviewers always decide the true area. Accepting ones take the first suggestion, and think only when they
review blind. Clerks choose no area, and receiving units correct nothing. Each month the administrator retrains,
and turns automatic forwarding on wherever the product allows it.
"""

import json
import random
from collections.abc import Collection, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from datetime import timedelta
from io import StringIO
from tempfile import NamedTemporaryFile
from typing import Self
from unittest import mock

import time_machine
from django.core.management import call_command
from django.utils import timezone

from petitions.automation import rules
from petitions.automation.forwarding import forward_automatically
from petitions.automation.models import AutoRule
from petitions.intake import registration
from petitions.intake.registration import register
from petitions.learning import foreground
from petitions.learning.evaluation import accuracy
from petitions.learning.models import Run
from petitions.lib.errors import Refusal
from petitions.ml.labels import Share
from petitions.office.models import Area, Office, Unit, User
from petitions.records.models import Channel, Petition, Source, State
from petitions.review import decisions
from petitions.review.labelling import Choice
from petitions.routing.models import Rule
from petitions.screening import risk
from petitions.suggestions import scoring
from petitions.suggestions.models import ModelVersion, Serving

Rows = Sequence[tuple[str, str]]  # text, true area
DAYS = 10  # on which petitions arrive, in a month


@dataclass(frozen=True)
class Month:
    version: ModelVersion
    truth: Share  # of all the month's first suggestions, which only a simulation can know
    reported: Share  # the product's blind accuracy, over the same month
    agreement: Share  # likewise
    automatic: Share  # of the petitions forwarded automatically, by the truth


class Replay(ExitStack):
    def __init__(self, areas: Collection[str], *, careful: bool, blind: int, target: float, seed: int) -> None:
        super().__init__()
        self.areas, self.careful, self.blind, self.target, self.seed = sorted(areas), careful, blind, target, seed
        self.truth: dict[int, str] = {}

    def __enter__(self) -> Self:
        self.enter_context(mock.patch.object(registration, "lottery", random.Random(self.seed)))
        self.clock = self.enter_context(time_machine.travel(timezone.now()))
        Office.objects.update(blind_percent=self.blind)
        Area.objects.update(retired=True)
        Area.objects.bulk_create(Area(code=self.code(label), name=self.code(label)) for label in self.areas)
        self.desk = Unit.objects.earliest("pk")
        Rule.objects.create(unit=Unit.objects.create(name="Promotoria de destino"))
        self.clerk, self.prosecutor, self.administrator = (
            User.objects.create(username=role, **{f"is_{role}": True})
            for role in ("clerk", "prosecutor", "administrator")
        )
        self.desk.members.set([self.clerk, self.prosecutor])
        return self

    def code(self, label: str) -> str:
        """Unlike the default areas' codes and names, so that no starter example takes part."""
        return f"A{self.areas.index(label):02}"

    def import_history(self, rows: Rows) -> None:
        with NamedTemporaryFile("w", suffix=".jsonl") as file:
            file.writelines(json.dumps({"text": text, "label": self.code(label)}) + "\n" for text, label in rows)
            file.flush()
            quiet = {"stdout": StringIO(), "stderr": StringIO()}
            call_command("import_petitions", file.name, "--reviewed", f"--unit={self.desk.name}", **quiet)

    def retrain(self) -> ModelVersion:
        run = foreground.perform(Run.Kind.TRAINING, say=lambda line: None)
        for area in Area.objects.active().filter(auto_rule=None):
            with suppress(Refusal):
                rules.turn_on(self.administrator, area, self.target)
        return run.version

    def poison(self, rows: Rows) -> ModelVersion:
        """A spreadsheet whose areas were all mapped to the next one in the list, marked as reviewed."""
        following = dict(zip(self.areas, [*self.areas[1:], self.areas[0]], strict=True))
        self.import_history([(text, following[label]) for text, label in rows])
        return self.retrain()

    def month(self, rows: Rows) -> Month:
        start, petitions = timezone.now(), []
        for day in range(DAYS):
            petitions += self._day(rows[day::DAYS])
            self.clock.shift(timedelta(days=30 / DAYS))
        said = {petition.pk: scoring.latest(petition).best for petition in petitions}
        return Month(
            version=Serving.get().version,
            truth=Share.of(bool(best) and best["label"] == self.truth[pk] for pk, best in said.items()),
            reported=accuracy.blind_accuracy(since=start).model,
            agreement=accuracy.agreement(since=start),
            automatic=self._automatic(created__gte=start),
        )

    def automation(self) -> dict[str, str]:
        """For each area that was ever turned on, how many forwardings were right."""
        results = {}
        for rule in AutoRule.objects.all():
            share, label = self._automatic(area=rule.area), self.areas[int(rule.area_id[1:])]
            results[label] = f"{share.hits} / {share.total} {rule.stopped}".strip()
        return results

    def _automatic(self, **filters: object) -> Share:
        sent = Petition.objects.filter(source=Source.AUTOMATIC, **filters).values_list("pk", "area")
        return Share.of(area == self.truth[pk] for pk, area in sent)

    def _day(self, rows: Rows) -> list[Petition]:
        petitions = [register(self.clerk, Petition(text=text, channel=Channel.IN_PERSON))[0] for text, _ in rows]
        self.truth |= {petition.pk: self.code(label) for petition, (_, label) in zip(petitions, rows, strict=True)}
        # What the short worker does, less the keywords, which nobody here reads.
        risk.screen(petitions)
        scoring.score(petitions, explain=False)
        forward_automatically()
        for petition in Petition.objects.filter(state=State.WAITING).order_by("pk"):
            self._review(petition)
        return petitions

    def _review(self, petition: Petition) -> None:
        shown = scoring.latest(petition) if scoring.may_show(self.prosecutor, petition) else None
        accepted = shown and not self.careful and shown.prediction["suggestions"][0]["label"]
        choice = Choice(Area.objects.get(pk=accepted or self.truth[petition.pk]))
        decisions.decide(self.prosecutor, petition.pk, petition.revision, choice, suggestion_id=shown and shown.pk)
        if petition.blind:
            decisions.confirm_destination(self.prosecutor, petition.pk)
