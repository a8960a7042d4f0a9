"""Duty regions and their rosters as spreadsheets."""

import re
from collections import defaultdict
from datetime import datetime, time, timedelta

from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.administration.spreadsheets import Sheet, Values, look_up
from petitions.lib.errors import Refusal
from petitions.lib.names import find_place, name_key
from petitions.office import regions, roster
from petitions.office.models import Region, Role, Shift, User
from petitions.office.places import comarcas
from petitions.tables.dates import parse_date

_REGION = ["Região", "Regional", "Unidade regional", "Região de plantão", "Region"]
_TITLE = re.compile(r"^dr(?:\.?[aª])?[.\s]+", re.IGNORECASE)
_CLOCK = re.compile(r"(\d\d?)(?:[:h](\d\d)?(?::\d\d)?(?:h|min)?)?", re.IGNORECASE)
_HAS_CLOCK = re.compile(r"\d[:h]", re.IGNORECASE)


class RegionSheet(Sheet):
    title = _("Duty regions")
    filename = "regioes"
    roles = (Role.MANAGER, Role.ADMINISTRATOR)
    columns = {"name": ["Comarca"], "region": _REGION}
    required = ["name", "region"]

    def prepare(self) -> None:
        self._comarcas = comarcas()
        self._regions = {name_key(region.name): region for region in Region.objects.all()}
        self._chosen: dict[str, str] = {}  # comarca -> its region's key, or blank for none

    def rows(self) -> list[list[str]]:
        region_of = {name: region.name for region in Region.objects.all() for name in region.comarcas}
        return [[name, region_of.get(name, "")] for name in comarcas().values()]

    def add_row(self, values: Values, row: str) -> None:
        unknown = gettext("No municipality belongs to the comarca %(name)s.")
        if not (comarca := look_up(values["name"], lambda name: find_place(name, self._comarcas), unknown)):
            raise Refusal(gettext("Give the comarca's name."))
        self._require_consistent(values | {"name": comarca}, row)
        self._chosen[comarca] = key = name_key(values["region"])
        if key:
            self._regions.setdefault(key, Region(name=values["region"]))

    def finish(self) -> None:
        for key, region in self._regions.items():
            region.comarcas = [name for name in region.comarcas if name not in self._chosen]
            region.comarcas += [name for name, chosen in self._chosen.items() if chosen == key]
            regions.save_region(self.user, region)


class RosterSheet(Sheet):
    title = _("Duty roster")
    filename = "plantao"
    roles = (Role.MANAGER, Role.ADMINISTRATOR)
    columns = {
        "region": _REGION,
        "user": [
            "Promotor",
            "Promotora",
            "Promotor de Justiça",
            "Plantonista",
            "Membro",
            "Nome",
            "Usuário",
            "E-mail",
        ],
        "start_day": ["Início", "Data de início", "Data inicial", "Starts"],
        "start_time": ["Hora de início", "Hora inicial", "Horário de início", "Horário inicial"],
        "end_day": ["Fim", "Término", "Data de fim", "Data de término", "Data final", "Até", "Ends"],
        "end_time": ["Hora de fim", "Hora de término", "Hora final", "Horário de término", "Horário final"],
        "rank": ["Ordem", "Ordem de chamada"],
    }
    max_rows = 20_000

    def __init__(self, user: User) -> None:
        super().__init__(user)
        self._regions = {name_key(region.name): region for region in Region.objects.all()}
        # A missing column would otherwise put every region's people on the whole office's roster.
        self.required = ["user", "start_day", "end_day", *(["region"] if self._regions else [])]
        self._people: dict[str, set[User]] = defaultdict(set)
        for person in User.objects.all():
            for name in filter(None, (person.name, person.username, person.email)):
                self._people[name_key(name)].add(person)

    def prepare(self) -> None:
        self._stored = set(map(roster.identity, Shift.objects.filter(ends__gt=timezone.now())))
        self._shifts: list[Shift] = []

    def rows(self) -> list[list[str]]:
        shifts = Shift.objects.filter(ends__gt=timezone.now()).select_related("region", "user")
        return [
            [
                str(shift.region or ""),
                shift.user.name if len(self._people[name_key(shift.user.name)]) == 1 else shift.user.username,
                *f"{timezone.localtime(shift.starts):%d/%m/%Y %H:%M}".split(),
                *f"{timezone.localtime(shift.ends):%d/%m/%Y %H:%M}".split(),
                str(shift.rank),
            ]
            for shift in shifts.order_by("region__name", "starts", "rank")
        ]

    def add_row(self, values: Values, row: str) -> None:
        unknown = gettext("No region is called %(name)s. Load the regions first.")
        shift = Shift(
            region=look_up(values.get("region", ""), lambda name: self._regions.get(name_key(name)), unknown),
            user=self._person(values["user"]),
            starts=_moment(values["start_day"], values.get("start_time", "")),
            ends=_moment(values["end_day"], values.get("end_time", "")),
            rank=_rank(values.get("rank", "")),
        )
        has_clock = values.get("end_time") or _HAS_CLOCK.search(values["end_day"])
        if not has_clock and shift.ends.time() == time.min:
            shift.ends += timedelta(days=1)
            self.notes.append(gettext("An end with no time was taken to cover that whole day."))
        if shift.starts < shift.ends <= timezone.now():
            self.notes.append(gettext("Shifts that are already over were left out."))
            return
        if roster.identity(shift) not in self._stored:
            roster.check(shift)
        self._shifts.append(shift)

    def finish(self) -> None:
        roster.load(self.user, self._shifts)

    def _person(self, name: str) -> User:
        found = self._people.get(name_key(name)) or self._people.get(name_key(_TITLE.sub("", name)), set())
        found = {person for person in found if person.has_role(Role.PROSECUTOR)} or found
        if len(found) > 1:
            raise Refusal(gettext("Several people are called %(name)s. Write the username.") % {"name": name})
        if not found:
            raise Refusal(gettext("No prosecutor is called “%(name)s”.") % {"name": name})
        return next(iter(found))


def _moment(day: str, clock: str) -> datetime:
    if (moment := parse_date(day)) is None:
        raise Refusal(gettext("Write a date such as 15/01/2027 in place of “%(value)s”.") % {"value": day})
    if not clock:
        return moment
    match = _CLOCK.fullmatch(clock)
    hours, minutes = (int(match[1]), int(match[2] or 0)) if match else (25, 0)
    if (hours, minutes) > (24, 0) or minutes > 59:
        raise Refusal(gettext("Write a time such as 19:00 in place of “%(value)s”.") % {"value": clock})
    return moment.replace(hour=0, minute=0, second=0) + timedelta(hours=hours, minutes=minutes)


def _rank(cell: str) -> int:
    if not (match := re.fullmatch(r"0?([1-9][0-9]?)(?:[.,]0+|\.?[oaºª°])?", cell or "1")):
        raise Refusal(gettext("The calling order is a number from 1 to 99, not “%(value)s”.") % {"value": cell})
    return int(match[1])
