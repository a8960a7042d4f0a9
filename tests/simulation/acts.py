"""What staff do, through the real services. An act that the model allows must succeed, and any other must fail."""

import itertools
from collections import Counter
from contextlib import suppress

from django.core.exceptions import PermissionDenied
from django.http import Http404
from stdnum.br import cpf

from petitions.administration import areas
from petitions.imports import undoing
from petitions.inbox import receiving
from petitions.intake import amendment, marks
from petitions.intake.registration import register
from petitions.learning.labels import repair
from petitions.lib.errors import Refusal
from petitions.office.models import Area
from petitions.privacy import secrecy
from petitions.records import history
from petitions.records.models import Outcome, Petition
from petitions.review import claims, decisions, labelling
from petitions.review.labelling import Choice
from petitions.screening import risk
from tests.simulation.model import Case, Label

REFUSALS = (Refusal, Http404, PermissionDenied)
AREAS = ["HEA", "HEA", "HEA", "ELD", "ELD", "LAB", "LAB", "CRI", "EDU", "DOM", "DOM"]
# Each act's share of a run.
ON_THE_OFFICE = {"register": 6, "screen": 5, "import_file": 2, "undo_import": 2, "change_areas": 4}
ON_A_PETITION = {
    "decide": 14, "confirm": 3, "undo": 5, "forward": 4, "receive": 4, "give_back": 5, "hand_off": 2, "relabel": 2,
    "correct": 7, "add_note": 2, "change_secrecy": 2,
}  # fmt: skip
CHANNELS = ["phone", "email", "letter"]
GIVEN_NAMES = ["Genoveva", "Marcelo", "Zuleica", "Otávio", "Iracema", "Valdomiro", "Berenice"]
SURNAMES = ["Zanetti", "Vasconcelos", "Tamandaré", "Kowalski", "Figueiredo", "Nakamura", "Albuquerque", "Schmitz"]
ACCOUNTS = [
    "O posto do bairro está sem remédio há dois meses.",
    "A escola do bairro ficou sem merenda desde março.",
    "A empresa do bairro não paga os salários.",
    "Meu companheiro me tranca em casa, me empurra e não me deixa sair nem pelo bairro.",
]


class Staff:
    def __init__(self, random, model, people, administrator, units, run_import):
        self.random, self.model, self.people, self.units = random, model, people, units
        self.administrator, self.run_import = administrator, run_import
        self.numbers, self.imports, self.succeeded = itertools.count(1), {}, Counter()
        self.names = random.sample(list(itertools.product(GIVEN_NAMES, SURNAMES)), 56)

    def play(self):
        """Do one random act, favouring those that lag behind their share. Return its case, if it has one."""
        cases = list(self.model.cases.values())
        suited = {name: [case for case in cases if self.suits(name, case)] for name in ON_A_PETITION}
        possible = ON_THE_OFFICE | {name: share for name, share in ON_A_PETITION.items() if suited[name]}
        weights = [share * (share / (share + self.succeeded[name])) ** 4 for name, share in possible.items()]
        [self.act] = self.random.choices(list(possible), weights)
        if self.act in ON_THE_OFFICE:
            case = getattr(self, self.act)()
        else:
            case = self.random.choice(suited[self.act] if self.chance(0.9) else cases)
            getattr(self, self.act)(case)
        for each in self.model.cases.values():
            each.ever_in_secret_area |= self.model.in_secret_area(each)
        return case

    def suits(self, act, case):
        match act:
            case "decide":
                return case.state == "waiting"
            case "confirm":
                return case.state == "confirming"
            case "undo" | "forward":
                return case.state not in ("waiting", "history", "referred")
            case "receive" | "give_back" | "hand_off":
                return case.state == "forwarded" and (case.destination == self.units[-1].pk) == (act == "hand_off")
            case "relabel":
                return case.state == "history"
        return True

    def chance(self, share):
        return self.random.random() < share

    def prosecutors_of(self, unit):
        return [user for user in self.people if user.is_prosecutor and unit in user.unit_ids]

    def someone(self, unit):
        """Mostly a prosecutor of the unit whose turn it is."""
        return self.random.choice((self.chance(0.85) and self.prosecutors_of(unit)) or self.people)

    def anyone_of(self, unit):
        """Mostly one of the unit's staff."""
        return self.random.choice([user for user in self.people if unit in user.unit_ids or self.chance(0.2)])

    def attempt(self, allowed, service, user, case, *args, **options):
        """Return whether it was acknowledged. If so, the same person and a colleague may send it again."""
        try:
            service(user, case.pk, *args, **options)
        except REFUSALS as refusal:
            assert not allowed, refusal
            return False
        assert allowed
        self.succeeded[self.act] += 1
        case.worked_on = True
        if self.chance(0.3):
            with suppress(*REFUSALS):
                service(user, case.pk, *args, **options)
            for colleague in set(self.prosecutors_of(user.unit_ids[0])) - {user}:
                if service is not history.add_note:
                    with suppress(*REFUSALS):
                        service(colleague, case.pk, *args, **options)
                        raise AssertionError(f"{colleague} was told that {user}'s act was theirs")
        claims.release(user)
        return True

    def may_read(self, user, case):
        return self.model.may_read(user, case, secret=self.stored(case).secret)

    def stored(self, case):
        return Petition.objects.get(pk=case.pk)

    def area(self):
        return Area.objects.get(pk=self.random.choice(AREAS))

    def note(self, case):
        name = case.person["name"]
        return self.random.choice(["Falei com o posto", f"Falei com {name} hoje"]) + f", vez {next(self.numbers)}."

    def account(self, person):
        number = self.random.choice([cpf.format, cpf.compact])(person["cpf"])
        name = person["name"].replace(" ", self.random.choice([" ", "\n"]))
        story = self.random.choices(ACCOUNTS, [3, 3, 3, 2])[0]
        return f"Meu nome é {name}, CPF {number}, telefone {person['contact']}. {story}"

    def new_petitioner(self):
        """A person, and a form with any of their fields filled in."""
        serial = next(self.numbers)
        digits = f"318274{serial:03d}"
        number = next(filter(cpf.is_valid, (f"{digits}{check:02d}" for check in range(100))))
        person = {
            "name": " ".join(self.names[serial % len(self.names)]),
            "cpf": cpf.format(number),
            "contact": f"(44) 99871-{serial:04d}",
        }
        identity = self.random.choice(["identified", "identified", "withheld", "withheld", "anonymous"])
        filled = {
            key: value if identity != "anonymous" and self.chance(0.6) else "" for key, value in person.items()
        }
        channel = self.random.choice(CHANNELS)
        return person, {"text": self.account(person), "channel": channel, "identity": identity, **filled}

    def add(self, case):
        self.model.cases[case.pk] = case
        self.succeeded[self.act] += 1
        return case

    def register(self):
        user = self.random.choice([user for user in self.people if user.is_clerk])
        (person, typed), secret, area = self.new_petitioner(), self.chance(0.1), self.area()
        area = area.code if self.chance(0.4) and not area.retired else None
        petition, _ = register(user, Petition(**typed, secret=secret, clerk_area_id=area))
        if blind := self.chance(0.4) and not petition.urgent:
            petition.change(blind=True)
        known = {"blind": blind, "clerk_area": area, "sensitive": secret}
        return self.add(Case(petition.pk, person, typed, user.unit_ids[0], user.pk, **known))

    def screen(self):
        """The workers catch up. The risk model itself says what is sensitive, since that is not under test."""
        risk.screen(list(Petition.objects.filter(screened=False)))
        for case in self.model.cases.values():
            if not case.screened:
                case.sensitive |= bool(risk.assess([case.typed["text"]])[0].secret)
                case.screened = True
        self.succeeded["screen"] += 1

    def import_file(self):
        """Two new rows, and perhaps one that an earlier file brought."""
        live, new, rows = self.chance(0.5), {}, []
        for _ in range(2):
            person, typed = self.new_petitioner()
            area = self.area()
            row = typed | {"external_id": f"SAJ-{next(self.numbers)}", "area": None if area.retired else area.code}
            new[row["external_id"]] = (person, typed, row)
            rows.append(row)
        untouched = [case for case in self.model.cases.values() if case.imports and not case.worked_on]
        repeated = untouched[-1:]
        batch = self.run_import(
            rows + [case.row for case in repeated], "--unit", self.units[0].name, *["--live"] * live
        )
        self.imports[batch.pk] = batch
        for case in repeated:
            case.imports.add(batch.pk)
        for petition in Petition.objects.filter(external_id__in=new).order_by("pk"):
            person, typed, row = new.pop(petition.external_id)
            case = self.add(Case(petition.pk, person, typed, self.units[0].pk, imports={batch.pk}))
            case.state, case.row = "waiting" if live else "history", row
            case.labels = [Label(row["area"], source="imported" if row["area"] else "")]
        assert not new
        return case

    def undo_import(self):
        if not self.imports:
            return
        batch = self.imports.pop(self.random.choice(list(self.imports)))
        undoing.request_undo(self.administrator, batch)
        undoing.undo(batch)
        for case in [case for case in self.model.cases.values() if batch.pk in case.imports]:
            case.imports.remove(batch.pk)
            if not case.imports and not case.worked_on:
                del self.model.cases[case.pk]
        self.succeeded["undo_import"] += 1

    def change_areas(self):
        model, area, other = self.model, self.area(), self.area()
        if len(model.retired) > 1 or (model.retired and self.chance(0.5)):
            area = Area.objects.get(pk=self.random.choice(sorted(model.retired)))
        if area.retired:
            areas.restore(self.administrator, area.code)
            model.retired.remove(area.code)
            model.merged.pop(area.code, None)
        elif other != area and not other.retired and self.chance(0.5):
            areas.merge(self.administrator, area.code, other.code)
            model.merge(area.code, other.code)
        elif self.chance(0.4):
            areas.retire(self.administrator, area.code)
            model.retired.add(area.code)
        else:
            area.secret = not area.secret
            areas.save_area(self.administrator, area)
            model.secret_areas ^= {area.code}
        self.succeeded["change_areas"] += 1

    def correct(self, case):
        user, petition = self.anyone_of(case.unit), self.stored(case)
        other = self.random.choice([each for each in CHANNELS if each != case.typed["channel"]])
        changes = [
            {"channel": other},
            {"text": f"Voltou hoje, vez {next(self.numbers)}. {marks.marked_text(petition)}"},
        ]
        if not case.hidden:
            changes += [{"identity": "withheld"}, {"contact": f"(44) 99555-{next(self.numbers):04d}"}]
        elif case.typed["identity"] == "withheld":  # filling in a field must not uncover the others
            changes += [{key: value} for key, value in case.person.items() if not case.typed[key]]
        [(name, value)] = self.random.choice(changes).items()
        stale = petition.revision > 0 and self.chance(0.15)
        allowed = self.may_read(user, case) and not stale
        if not self.attempt(allowed, amendment.amend, user, case, petition.revision - stale, **{name: value}):
            return
        if name in ("text", "contact") and case.typed[name]:
            case.earlier.append(case.typed[name])
        if name == "text":
            value = f"{value.partition('. ')[0]}. {case.typed['text']}"
            case.screened, case.sensitive, case.lifted = False, case.sensitive and not case.lifted, False
        case.typed = case.typed | {name: value}

    def add_note(self, case):
        user, note = self.anyone_of(case.unit), self.note(case)
        if self.attempt(self.may_read(user, case), history.add_note, user, case, note):
            case.notes.append(note)

    def change_secrecy(self, case):
        user, reason = self.someone(case.unit), self.note(case)
        if not self.stored(case).secret:
            if self.attempt(self.may_read(user, case), secrecy.impose_secrecy, user, case):
                case.sensitive, case.lifted = True, False
        elif case.screened and self.attempt(
            self.answers_for(user, case), secrecy.lift_secrecy, user, case, reason
        ):
            case.notes.append(reason)
            case.lifted = True

    def answers_for(self, user, case):
        return user in self.prosecutors_of(case.unit)

    def decide(self, case):
        user, petition, area, other = self.someone(case.unit), self.stored(case), self.area(), self.area()
        secondary = [other] if other != area and not other.retired and self.chance(0.4) else []
        choice = Choice(outcome=Outcome.GUIDANCE) if self.chance(0.1) else Choice(area, secondary)
        stale, note = petition.revision > 0 and self.chance(0.1), self.note(case)
        allowed = case.state == "waiting" and self.answers_for(user, case) and not stale
        allowed = allowed and not (choice.area and area.code in self.model.retired)
        if not self.attempt(allowed, decisions.decide, user, case, petition.revision - stale, choice, note=note):
            return
        blind, case.blind = case.blind and petition.blind, False  # urgency ends a blind review
        codes = tuple(each.code for each in choice.secondary or ())
        decision = labelling.current_decision(petition).pk
        source = "blind" if blind else "seen"
        case.relabel(
            Label(
                choice.area and area.code, codes, choice.outcome or "", source, decision, case.ever_in_secret_area
            )
        )
        case.notes.append(note)
        unit, dead_end = self.model.route(case)
        if choice.outcome:
            case.state = "closed"
        elif dead_end or (blind and unit != case.unit):
            case.state = "confirming"
        else:
            case.send(unit)

    def confirm(self, case):
        user = self.someone(case.unit)
        if case.state == "confirming":
            allowed = self.answers_for(user, case)
            if self.attempt(allowed, decisions.confirm_destination, user, case, case.label.decision):
                case.send(self.model.route(case)[0])

    def undo(self, case):
        user = self.someone(case.unit)
        in_time = case.state in ("confirming", "forwarded", "validated", "closed") and not case.received
        allowed = in_time and self.answers_for(user, case)
        if self.attempt(allowed, decisions.undo, user, case, case.label.decision or 0):
            case.end_forwarding("recalled")
            case.state = "waiting"
            case.ever_in_secret_area &= case.labels.pop().was_in_secret_area

    def forward(self, case):
        user, unit, reason = self.someone(case.unit), self.random.choice(self.units), self.note(case)
        present = {"confirming": None, "forwarded": case.destination}.get(case.state, case.unit)
        decided = case.state in ("confirming", "forwarded", "validated", "received")
        allowed = decided and self.answers_for(user, case) and unit.pk != present
        if self.attempt(allowed, decisions.forward_by_hand, user, case, unit, reason):
            case.send(unit.pk)
            case.notes.append(reason)

    def at_destination(self, case, service, *args):
        """Receive or return it, perhaps correcting its area."""
        user, area = self.someone(case.destination), self.area() if self.chance(0.4) else None
        corrects = area and area.code != case.label.area
        allowed = case.state == "forwarded" and user in self.prosecutors_of(case.destination)
        if case.state == "received" and self.answers_for(user, case):
            return False  # this may be a retry, which `attempt` covers
        if not self.attempt(allowed and not (corrects and area.retired), service, user, case, *args, area):
            return False
        if corrects:
            kept = tuple(code for code in case.label.secondary if code != area.code)
            decision = labelling.current_decision(self.stored(case)).pk
            case.relabel(Label(area.code, kept, "", "receiver", decision))
        return True

    def receive(self, case):
        if self.at_destination(case, receiving.acknowledge):
            case.unit = case.destination
            case.end_forwarding("received")
            case.state, case.received = "received", True

    def give_back(self, case):
        if self.at_destination(case, receiving.return_to_sender, reason := self.note(case)):
            case.end_forwarding("returned")
            case.state, case.received = "waiting", False
            case.notes.append(reason)

    def hand_off(self, case):
        user, note = self.anyone_of(case.unit), self.note(case)
        outside = case.state == "forwarded" and case.destination == self.units[-1].pk
        allowed = outside and case.unit in user.unit_ids and self.may_read(user, case)
        if self.attempt(allowed, receiving.record_hand_off, user, case, note):
            case.end_forwarding("handed_off")
            case.state, case.received = "referred", True
            case.notes.append(note)

    def relabel(self, case):
        user, area = self.someone(case.unit), self.area()
        if case.label.decision and area.code == case.label.area:
            return
        allowed = case.state == "history" and self.answers_for(user, case) and not area.retired
        if self.attempt(allowed, repair.correct, user, case, area):
            del case.labels[1:]
            case.relabel(Label(area.code, (), "", "seen", labelling.current_decision(self.stored(case)).pk))
