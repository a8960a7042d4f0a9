"""Units, municipalities and rules as spreadsheets. A file is loaded whole or not at all."""

from collections import defaultdict
from collections.abc import Callable
from typing import IO, Any, ClassVar

from django.db import transaction
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.administration import places, rules, units
from petitions.lib import locks
from petitions.lib.booleans import format_boolean, parse_boolean
from petitions.lib.errors import Refusal
from petitions.lib.names import find_place, name_key
from petitions.office.area_names import AreaFinder
from petitions.office.models import Area, Municipality, Role, Unit, User
from petitions.office.places import comarcas
from petitions.routing.models import Rule
from petitions.tables.reading import read_isolated, read_small_table

_ANY = {"", "*", "-", "qualquer", "todas", "todos", "any"}

type Values = dict[str, str]


class BadRows(Refusal):
    def __init__(self, problems: list[str]) -> None:
        super().__init__(gettext("Nothing was loaded. Correct these rows and send the file again."))
        self.problems = problems


class Sheet:
    title: ClassVar[Any]
    filename: ClassVar[str]
    columns: ClassVar[dict[str, list[str]]]  # each field's headings, the template's first
    required: list[str]
    roles: ClassVar[tuple[Role, ...]] = (Role.ADMINISTRATOR,)
    max_rows: ClassVar[int] = 1500  # each row is saved on its own, while other writers wait

    def __init__(self, user: User) -> None:
        user.require(*self.roles)
        self.user = user
        self.notes: list[str] = []  # for the user, on how rows were taken
        self._seen: dict[str, tuple[str, list[str]]] = {}

    def rows(self) -> list[list[str]]:
        """What is stored now. Loading it back changes nothing."""
        raise NotImplementedError

    def prepare(self) -> None:
        """Load what the rows are checked against, now that nobody else can change it."""

    def add_row(self, values: Values, row: str) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        """Do what needs every row to have been read."""

    def load(self, file: IO[bytes]) -> tuple[int, list[str]]:
        """Return the number of rows, and the reader's notes on what it skipped."""
        # The reader names a missing column by its key, so the keys are the template's headings.
        fields = {spellings[0]: field for field, spellings in self.columns.items()}
        required = [heading for heading, field in fields.items() if field in self.required]
        columns = {heading: self.columns[field] for heading, field in fields.items()}
        table = read_isolated(read_small_table, file, columns, required, self.max_rows)
        problems = []
        with transaction.atomic():
            locks.lock_configuration()
            self.prepare()
            for row in table.rows:
                try:
                    if row.problem:
                        raise Refusal(row.problem)
                    cells = table.values(row).items()
                    self.add_row({fields[heading]: " ".join(cell.split()) for heading, cell in cells}, row.place)
                except Refusal as error:
                    problems.append(gettext("Row %(row)s: %(problem)s") % {"row": row.place, "problem": error})
            if problems:
                raise BadRows(problems)
            self.finish()
        return len(table.rows), table.notes + list(dict.fromkeys(self.notes))

    def _require_consistent(self, values: Values, row: str) -> None:
        """A name may repeat, as long as its rows agree."""
        keys = [name_key(value) for value in values.values()]
        first, first_keys = self._seen.setdefault(name_key(values["name"]), (row, keys))
        if values["name"] and keys != first_keys:
            message = gettext("%(name)s is also in row %(row)s, with other details.")
            raise Refusal(message % {"name": values["name"], "row": first})


class UnitSheet(Sheet):
    title = _("Units")
    filename = "unidades"
    columns = {
        "name": ["Unidade", "Nome", "Promotoria", "Unit"],
        "municipality": ["Município", "Cidade", "Sede"],
        "contact": ["Contato", "Endereço", "Telefone"],
        "outside": ["Órgão externo", "Externo", "Externa"],
        "active": ["Ativa", "Ativo"],
        "email": ["E-mail", "Endereço eletrônico", "Correio eletrônico"],
    }
    required = ["name"]

    def prepare(self) -> None:
        self._ids = {name_key(name): pk for pk, name in Unit.objects.values_list("pk", "name")}

    def rows(self) -> list[list[str]]:
        return [
            [
                unit.name,
                unit.municipality,
                unit.contact,
                *map(format_boolean, (unit.outside, unit.active)),
                unit.email,
            ]
            for unit in Unit.objects.all()
        ]

    def add_row(self, values: Values, row: str) -> None:
        """A blank cell leaves what is stored."""
        self._require_consistent(values, row)
        key = name_key(values["name"])
        if not key:
            raise Refusal(gettext("The unit has no name."))
        unit = Unit.objects.filter(pk=self._ids.get(key, 0)).first() or Unit(name=values["name"])
        for field, value in values.items():
            if value and field != "name":
                setattr(unit, field, _flag(value) if field in ("outside", "active") else value)
        units.store_unit(self.user, unit)
        self._ids[key] = unit.pk


class MunicipalitySheet(Sheet):
    title = _("Municipalities")
    filename = "municipios"
    columns = {"name": ["Município", "Cidade", "Nome", "Municipality"], "comarca": ["Comarca"]}
    required = ["name", "comarca"]

    def prepare(self) -> None:
        self._comarcas = comarcas()

    def rows(self) -> list[list[str]]:
        return [[place.name, place.comarca] for place in Municipality.objects.all()]

    def add_row(self, values: Values, row: str) -> None:
        self._require_consistent(values, row)
        stored = Municipality.objects.filter(key=name_key(values["name"])).first()
        municipality = stored or Municipality(name=values["name"])
        municipality.comarca = values["comarca"]
        places.store_municipality(self.user, municipality, self._comarcas)

    def finish(self) -> None:
        places.apply_to_petitions()


class RuleSheet(Sheet):
    title = _("Routing rules")
    filename = "regras"
    columns = {
        "comarca": ["Comarca"],
        "area": ["Área", "Área de atuação", "Atribuição"],
        "unit": ["Destino", "Unidade", "Promotoria", "Destination"],
    }
    # A missing column would otherwise read as "any", and send everything to one place.
    required = ["comarca", "area", "unit"]
    max_rows = 20_000

    def prepare(self) -> None:
        self._comarcas = comarcas()
        self._units = {name_key(unit.name): unit for unit in Unit.objects.filter(active=True)}
        self._areas, self._finder = Area.objects.successors(), AreaFinder()
        self._destinations: dict[tuple[str, Area | None], set[Unit]] = defaultdict(set)

    def rows(self) -> list[list[str]]:
        rules = Rule.objects.in_force().values_list("comarca", "area__name", "unit__name")
        return sorted([comarca, area or "", unit] for comarca, area, unit in rules)

    def add_row(self, values: Values, row: str) -> None:
        comarca = look_up(
            values["comarca"],
            lambda name: find_place(name, self._comarcas),
            gettext("No municipality belongs to the comarca %(name)s."),
        )
        area = look_up(
            values["area"],
            lambda name: self._areas.get(self._finder.find(name) or ""),
            gettext("No area in use is called %(name)s."),
        )
        if not values["unit"]:
            raise Refusal(gettext("The rule has no destination."))
        if (unit := self._units.get(name_key(values["unit"]))) is None:
            raise Refusal(gettext("No active unit is called %(name)s.") % {"name": values["unit"]})
        self._destinations[comarca or "", area].add(unit)

    def finish(self) -> None:
        """Combinations that the file does not name keep their rules."""
        rules.set_destinations(self.user, self._destinations)


def look_up(name: str, find: Callable[[str], Any], unknown: str) -> Any:
    """None stands for "any"."""
    if name.lower() in _ANY:
        return None
    if (found := find(name)) is None:
        raise Refusal(unknown % {"name": name})
    return found


def _flag(cell: str) -> bool:
    if (flag := parse_boolean(cell)) is None:
        raise Refusal(gettext("Write “sim” or “não” in place of “%(value)s”.") % {"value": cell})
    return flag
