"""People try every feature on the same petitions. Nothing predicts a refusal: `invariants` judges the result."""

import itertools
import re
import uuid
from collections import Counter
from contextlib import suppress
from datetime import timedelta

from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from petitions.administration import areas, backlog
from petitions.answers import appeals, details, replies
from petitions.groups import fingerprints, joining
from petitions.groups.candidates import DECIDED
from petitions.groups.models import Joining
from petitions.inbox import receiving
from petitions.intake.registration import register
from petitions.office.models import Area
from petitions.privacy import secrecy
from petitions.records import exclusions, parts, states
from petitions.records.models import Outcome, Petition
from petitions.review import claims, decisions, labelling, proposals
from petitions.review.labelling import Choice
from petitions.routing import restriction
from petitions.routing.models import Reassignment
from petitions.screening import urgency
from petitions.screening.tasks import screen_petitions
from petitions.splitting import splits
from petitions.splitting.shares import Excerpt, Material, Share
from tests.simulation.acts import GIVEN_NAMES, REFUSALS

AREAS = ["HEA", "HEA", "HEA", "HEA", "ELD", "ELD", "LAB", "LAB", "EDU", "EDU", "DOM"]
SENTENCES = [
    "Falta água no bairro Guaraituba desde segunda, caso {}.",
    "O posto do bairro Guaraituba está sem dentista, caso {}.",
    "A escola ficou sem merenda desde março, caso {}.",
]
NOTE = "Conferido."


def _in(*wanted):
    return lambda petition: petition.state in wanted


def _is_outside(petition):
    return petition.state == "forwarded" and petition.destination.outside


def _is_incoming(petition):
    return petition.state == "forwarded" and not petition.destination.outside


# Each act's share of a run, and the petitions that suit it.
ACTS = {
    "register": (5, None),
    "reassign": (2, None),
    "undo_reassignment": (1, None),
    "make_an_area_secret": (1, None),
    "decide": (8, _in("waiting")),
    "decide_blind": (2, lambda petition: petition.state == "waiting" and petition.blind),
    "close": (1, _in("waiting")),
    "confirm": (2, _in("confirming")),
    "undo": (3, _in(*states.UNDOABLE)),
    "forward": (3, _in(*states.FORWARDABLE)),
    "receive_many": (4, _is_incoming),
    "give_back": (2, _is_incoming),
    "hand_off": (2, _is_outside),
    "undo_hand_off": (1, _in("referred")),
    "join": (4, _in(*states.TO_REVIEW, *DECIDED)),
    "leave": (1, lambda petition: hasattr(petition, "membership")),
    "undo_join": (2, lambda petition: Joining.objects.filter(petition=petition, undone=False).exists()),
    "split": (4, lambda petition: petition.state in states.SPLITTABLE and petition.text.count(".") > 1),
    "undo_split": (3, _in("split")),
    "pass_on": (
        2,
        lambda petition: petition.state == "split" and not Material.added_since(petition.split).is_empty,
    ),
    "propose": (2, lambda each: each.state == "waiting" and not (each.secret or each.blind or each.urgent)),
    "confirm_proposal": (2, lambda petition: petition.state == "waiting" and proposals.current(petition)),
    "recuse": (2, bool),
    "mark": (2, bool),
    "release": (3, exclusions.in_force),
    "ask": (2, _in("waiting")),
    "reply": (2, _in("asking", "received")),
    "reply_after_a_split": (2, _in("split")),
    "appeal": (2, _in("closed")),
    "change_secrecy": (2, bool),
    "raise_urgency": (1, lambda petition: petition.is_open),
}


def snapshot():
    """What a retry must leave as it is."""
    return list(
        Petition.objects.order_by("pk").values("revision", "state", "unit", "destination", "secret", "due")
    )


class Attempts:
    def __init__(self, random, ledger, clients, manager, administrator, units):
        self.random, self.ledger, self.clients, self.people = random, ledger, clients, list(clients)
        self.manager, self.administrator, self.units = manager, administrator, units
        self.numbers, self.succeeded = itertools.count(1), Counter()

    def play(self):
        """Try one random act, favouring those that lag behind their share. Return its petition, if it has one."""
        self.petitions = list(Petition.objects.select_related("destination", "membership").order_by("pk"))
        weights = [share / (0.1 + self.succeeded[name] / share) for name, (share, _) in ACTS.items()]
        while True:
            [self.act] = self.random.choices(list(ACTS), weights) if len(self.petitions) > 2 else ["register"]
            if (suits := ACTS[self.act][1]) is None:
                petition = getattr(self, self.act)()
                break
            if suited := list(filter(suits, self.petitions)):
                getattr(self, self.act)(petition := self.random.choice(suited))
                break
        if self.chance(0.6):  # the workers catch up
            screen_petitions()
            details.return_those_due()
            restriction.rehome()
            if unread := list(fingerprints.missing(Q())):
                fingerprints.store(unread)
        return petition

    def chance(self, share):
        return self.random.random() < share

    def someone(self, petition, role="is_prosecutor", unit=None):
        """Mostly a person who may act on it."""
        able = [
            user
            for user in self.people
            if getattr(user, role)
            and (unit or petition.unit_id) in user.unit_ids
            and self.ledger.may_read(user, petition)
        ]
        return self.random.choice((self.chance(0.9) and able) or self.people)

    def attempt(self, service, *args, **options):
        """Return whether it was acknowledged. If so it may be sent again, which must change nothing."""
        try:
            self.result = service(*args, **options)
        except REFUSALS:
            return False
        self.succeeded[self.act] += 1
        if self.chance(0.3):
            before = snapshot()
            with suppress(*REFUSALS):
                service(*args, **options)
            assert snapshot() == before
        return True

    def on(self, petition, service, *args, by=None, **options):
        """Nobody acts on a petition that they may not read."""
        user = by or self.someone(petition)
        may_read = self.ledger.may_read(user, petition)
        is_done = self.attempt(service, user, petition.pk, *args, **options)
        # A second recusal is a retry, and so may be a release that sent the petition back.
        assert may_read or not is_done or service in (restriction.recuse, restriction.release)
        claims.release(user)
        return is_done

    def area(self):
        return Area.objects.get(pk=self.random.choice(AREAS))

    def choice(self):
        return Choice(outcome=Outcome.GUIDANCE) if self.chance(0.2) else Choice(self.area())

    def sentence(self):
        self.ledger.words.add(word := f"zq{next(self.numbers):04d}k")
        return self.random.choice(SENTENCES).format(word)

    def text(self, sentences):
        """With the members of staff whom it names."""
        named = [self.random.choice(self.people)] if self.chance(0.08) else []
        words = [self.sentence() for _ in range(sentences)] + [f"Falei com {user.name}." for user in named]
        return " ".join(words), named

    def register(self):
        user = self.random.choice([user for user in self.people if not user.is_prosecutor])
        text, named = self.text(self.random.choice([1, 2, 3]))
        petition = Petition(text=text, channel="phone", municipality="Colombo", secret=self.chance(0.1))
        if self.chance(0.3):
            self.ledger.withheld.add(surname := "".join(self.random.choices("bdfgklmnprtv", k=7)).title() + "ski")
            petition.identity, petition.name = "withheld", f"{self.random.choice(GIVEN_NAMES)} {surname}"
            petition.text = f"Meu nome é {petition.name}. {text}"
        register(user, petition)
        if self.succeeded["register"] % 3 == 2:
            petition.change(blind=True)
        self.ledger.due[petition.pk] = timezone.localdate() + timedelta(days=30)
        self.ledger.hidden |= {(petition.pk, each.pk) for each in named}
        self.succeeded["register"] += 1
        return petition

    def reassign(self):
        source, *targets = self.random.sample(self.units[:-1], self.random.choice([2, 3]))
        self.attempt(backlog.reassign, self.manager, uuid.UUID(int=next(self.numbers)), source, targets, NOTE)

    def undo_reassignment(self):
        if order := Reassignment.objects.filter(undoes=None, undo=None).last():
            self.attempt(backlog.undo, self.manager, order.pk)

    def make_an_area_secret(self):
        """For a moment, or soon every petition would be secret."""
        area = Area.objects.get(pk=self.random.choice(["ELD", "EDU"]))
        for area.secret in (True, False):
            areas.save_area(self.administrator, area)
        self.succeeded[self.act] += 1

    def decide(self, petition):
        self.on(petition, decisions.decide, petition.revision, self.choice())

    def decide_blind(self, petition):
        """For an outside body, so that its destination must be confirmed."""
        self.on(petition, decisions.decide, petition.revision, Choice(Area.objects.get(pk="LAB")))

    def close(self, petition):
        self.on(petition, decisions.decide, petition.revision, Choice(outcome=Outcome.GUIDANCE))

    def confirm(self, petition):
        self.on(petition, decisions.confirm_destination)

    def undo(self, petition):
        self.on(petition, decisions.undo, labelling.current_decision(petition).pk)

    def forward(self, petition):
        self.on(petition, decisions.forward_by_hand, self.random.choice(self.units), NOTE)

    def receive_many(self, petition):
        """The list's own form, with every forwarded petition ticked: only this person's may be received."""
        user = self.someone(petition, unit=petition.destination_id)
        ticked = [each for each in self.petitions if each.state == "forwarded"]
        own = {
            each.pk
            for each in ticked
            if user.is_prosecutor and each.destination_id in user.unit_ids and self.ledger.may_read(user, each)
        }
        self.clients[user].post(reverse("inbox_receive"), {"petition": [each.pk for each in ticked]})
        received = Petition.objects.filter(pk__in=[each.pk for each in ticked], state="received")
        assert {each.pk for each in received} == own
        self.succeeded[self.act] += bool(own)

    def give_back(self, petition):
        self.on(
            petition, receiving.return_to_sender, NOTE, by=self.someone(petition, unit=petition.destination_id)
        )

    def hand_off(self, petition):
        self.on(petition, receiving.record_hand_off)

    def undo_hand_off(self, petition):
        self.on(petition, receiving.undo_hand_off, NOTE)

    def join(self, petition):
        """Any petitions are ticked, also those that were never offered."""
        ticked = self.random.sample(self.petitions, min(4, len(self.petitions)))
        choice = self.choice() if petition.state == "waiting" and self.chance(0.8) else None
        self.on(petition, joining.join, petition.revision, {each.pk: each.revision for each in ticked}, choice)

    def leave(self, petition):
        self.on(petition, joining.leave)

    def undo_join(self, petition):
        done = Joining.objects.filter(petition=petition, undone=False).last()
        self.on(petition, joining.undo, done.pk, by=next(user for user in self.people if user.pk == done.user_id))

    def shares_of(self, material, shares):
        """Deal the sentences out in turn."""
        excerpts = [
            Excerpt(source, *match.span())
            for source, row in material.sources.items()
            for match in re.finditer(r"\S[^.]*\.", row.text)
        ]
        for excerpt, share in zip(excerpts, itertools.cycle(shares)):
            share.excerpts = [*share.excerpts, excerpt]
        return [share for share in shares if share.excerpts]

    def new_share(self, petition):
        return Share(area=self.area() if self.chance(0.6) else None, urgent=petition.urgent)

    def split(self, petition):
        shares = self.shares_of(Material.whole(petition), [self.new_share(petition) for _ in range(2)])
        if self.on(petition, splits.split, petition.revision, shares):
            for part in self.result:
                self.ledger.add_part(part.pk, petition.pk)

    def undo_split(self, petition):
        self.on(petition, splits.undo, petition.revision)

    def pass_on(self, petition):
        part = self.random.choice(parts.current(petition))
        share = Share(part_id=part.pk) if self.chance(0.6) else self.new_share(petition)
        material = Material.added_since(petition.split)
        if not self.on(petition, splits.pass_on, petition.revision, self.shares_of(material, [share])):
            return
        if share.part_id:
            text = material.text_of(share)[0]
            self.ledger.hidden |= {(part.pk, user.pk) for user in self.people if user.name in text}
        else:
            self.ledger.add_part(parts.parts_of(petition).last().pk, petition.pk)

    def propose(self, petition):
        self.on(
            petition, proposals.propose, petition.revision, self.choice(), by=self.someone(petition, "is_aide")
        )

    def confirm_proposal(self, petition):
        proposal = proposals.current(petition)
        choice = Choice(proposal.area, outcome=proposal.outcome or None)
        self.on(petition, decisions.decide, petition.revision, choice)

    def recuse(self, petition):
        user = self.someone(petition)
        is_new = (petition.pk, user.pk) not in self.ledger.hidden
        if self.on(petition, restriction.recuse, by=user) and is_new:
            self.ledger.hide(petition.pk, user)

    def mark(self, petition):
        person = self.random.choice(
            [user for user in self.people if (petition.pk, user.pk) not in self.ledger.hidden]
        )
        if self.on(petition, restriction.mark, person):
            self.ledger.hide(petition.pk, person)

    def release(self, petition):
        user_id = self.random.choice(sorted(exclusions.excluded_ids(petition)))
        user = self.someone(petition)
        may_decide = self.ledger.may_read(user, petition) and petition.unit_id in user.unit_ids
        if self.on(petition, restriction.release, [user_id], f"Homônimo {next(self.numbers)}.", by=user):
            assert may_decide
            self.ledger.hidden.remove((petition.pk, user_id))

    def ask(self, petition):
        self.on(petition, details.ask, "Em que rua?", timezone.localdate() + timedelta(days=5))

    def reply(self, petition):
        text, named = self.text(1)
        assert self.attempt(replies.receive, petition, text)
        self.ledger.hidden |= {(petition.pk, user.pk) for user in named}

    reply_after_a_split = reply

    def appeal(self, petition):
        assert self.attempt(appeals.appeal, petition, self.sentence())
        self.ledger.due[petition.pk] = timezone.localdate() + timedelta(days=3)

    def change_secrecy(self, petition):
        if not petition.secret:
            self.on(petition, secrecy.impose_secrecy)
        elif self.on(petition, secrecy.lift_secrecy, NOTE):
            self.ledger.lifted.add(petition.pk)

    def raise_urgency(self, petition):
        self.on(petition, urgency.raise_urgency)
