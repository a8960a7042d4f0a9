"""What the office should hold, kept in plain Python from the acts that were acknowledged. It reads no database."""

from dataclasses import dataclass, field
from typing import NamedTuple

OPEN = ("waiting", "confirming", "forwarded")


class Label(NamedTuple):
    area: str | None = None
    secondary: tuple[str, ...] = ()
    outcome: str = ""
    source: str = ""
    decision: int | None = None  # its id, for an undo
    was_in_secret_area: bool = True  # before that decision


@dataclass
class Forwarding:
    origin: int
    destination: int
    status: str = "sent"


@dataclass
class Case:
    pk: int
    person: dict[str, str]  # the true name, CPF and contact, whichever of them were filled in
    typed: dict[str, str]  # text, channel, identity, name, cpf, contact
    unit: int
    registered_by: int | None = None
    state: str = "waiting"
    blind: bool = False
    clerk_area: str | None = None
    labels: list[Label] = field(default_factory=lambda: [Label()])  # the first is the imported one
    decisions: int = 0  # undone ones too
    forwardings: list[Forwarding] = field(default_factory=list)
    received: bool = False  # under its present decision
    notes: list[str] = field(default_factory=list)
    earlier: list[str] = field(default_factory=list)
    row: dict | None = None  # as it was imported
    imports: set[int] = field(default_factory=set)
    worked_on: bool = False

    screened: bool = False
    sensitive: bool = False  # said by a person, a phrase or the risk model
    lifted: bool = False
    ever_in_secret_area: bool = False

    @property
    def label(self):
        return self.labels[-1]

    @property
    def hidden(self):
        return self.typed["identity"] != "identified"

    @property
    def destination(self):
        return self.forwardings[-1].destination if self.state in ("forwarded", "referred") else None

    @property
    def areas(self):
        return {self.clerk_area, self.labels[0].area, self.label.area, *self.label.secondary}

    def relabel(self, label):
        self.labels.append(label)
        self.decisions += 1

    def end_forwarding(self, status):
        if self.state == "forwarded":
            self.forwardings[-1].status = status

    def send(self, unit):
        self.end_forwarding("recalled")
        self.state = "validated" if unit == self.unit else "forwarded"
        if unit != self.unit:
            self.forwardings.append(Forwarding(self.unit, unit))


@dataclass
class Model:
    rules: dict[str, int]  # area -> unit
    secret_areas: set[str]
    merged: dict[str, str] = field(default_factory=dict)
    retired: set[str] = field(default_factory=set)
    cases: dict[int, Case] = field(default_factory=dict)

    def successor(self, code):
        return self.merged.get(code, code)

    def in_secret_area(self, case):
        return bool({*case.areas, *map(self.successor, case.areas)} & self.secret_areas)

    def must_be_secret(self, case):
        return not case.screened or (not case.lifted and (case.sensitive or self.in_secret_area(case)))

    def must_be_open(self, case):
        """A petition that has left a secret area may be either, by how it left."""
        return case.screened and (case.lifted or not (case.sensitive or case.ever_in_secret_area))

    def may_read(self, user, case, *, secret):
        if not (user.is_clerk or user.is_prosecutor):
            return False
        units = {case.unit, case.destination if case.state == "forwarded" else None}
        in_unit = bool(units & set(user.unit_ids))
        return user.pk == case.registered_by or (in_unit and (user.is_prosecutor or not secret))

    def route(self, case):
        """Where the rules send it, and whether its return left them with nowhere."""
        code = self.successor(case.label.area)
        unit = self.rules.get(code, case.unit)
        returned = any(each.destination == unit and each.status == "returned" for each in case.forwardings)
        dead_end = returned and code in self.rules
        return (case.unit if dead_end else unit), dead_end

    def merge(self, code, into):
        self.merged = {old: into if new == code else new for old, new in self.merged.items()} | {code: into}
        self.retired.add(code)
        if code in self.secret_areas:
            self.secret_areas.add(into)
        if code in self.rules and into not in self.rules:
            self.rules[into] = self.rules.pop(code)

    def counted(self, measure, case):
        """What a case adds to a report: for each item, its row and the columns that count it."""
        label, area = case.label, self.successor(case.label.area)
        by_prosecutor = label.source not in ("", "imported")
        match measure:
            case "demand":
                yield area, {"validated": by_prosecutor, "suggested": label.source == "imported"}
            case "backlog" if case.state in OPEN:
                yield case.unit, {"forwarded": case.state == "forwarded"}
            case "validation" if case.state != "history" and label.decision:
                yield case.forwardings[0].origin if case.forwardings else case.unit, {}
            case "receipt":
                yield from ((each.destination, {}) for each in case.forwardings if each.status == "received")
            case "returns":
                for each in case.forwardings:
                    if each.status in ("received", "returned"):
                        yield each.origin, {"returned": each.status == "returned"}
            case "corrections" if by_prosecutor and area and case.clerk_area:
                yield area, {"corrected": area != self.successor(case.clerk_area)}
