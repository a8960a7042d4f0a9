"""The demonstration's units, comarcas, rules, staff and duty roster."""

from datetime import datetime, timedelta
from typing import NamedTuple

from django.utils import timezone

from petitions.office.models import Municipality, Office, Role, Shift, Unit, User
from petitions.routing.models import Rule

SEAT = "Vale das Araucárias"
COMARCAS = {
    SEAT: [SEAT, "Pinhal do Meio", "Santa Rita do Vale"],
    "Rio das Garças": ["Rio das Garças", "Porto Sereno"],
    "Serra Clara": ["Serra Clara", "Campo das Gralhas"],
}

DESK = "Central de Atendimento de Vale das Araucárias"
HEALTH = "2ª Promotoria (Saúde e Pessoa Idosa)"
FAMILY = "3ª Promotoria (Família e Infância)"
CRIMINAL = ["4ª Promotoria (Criminal)", "5ª Promotoria (Criminal)"]
DIFFUSE = "1ª Promotoria (Cidadania e Consumidor)"
REGIONAL = "Grupo Regional de Meio Ambiente e Patrimônio"
RIVER = "Promotoria de Rio das Garças"
HILLS = "Promotoria de Serra Clara"
OUTSIDE = {
    "Ministério Público do Trabalho": "LAB",
    "Ministério Público Federal": "SOC",
    "Defensoria Pública": "CIV",
}

# Comarca, areas and unit. Blank stands for any, and units that share a rule are drawn among.
RULES = [
    ("", "", DESK),
    ("", "ENV MIS", REGIONAL),
    (SEAT, "HEA ELD DIS", HEALTH),
    (SEAT, "FAM CHI EDU", FAMILY),
    (SEAT, "CON HUM URB", DIFFUSE),
    *((SEAT, "CRI DOM", unit) for unit in CRIMINAL),
    ("Rio das Garças", "", RIVER),
    ("Serra Clara", "", HILLS),
    *(("", area, body) for body, area in OUTSIDE.items()),
]


class Person(NamedTuple):
    username: str
    name: str
    role: Role
    units: list[str]


WITH_PASSWORD = [
    Person("atendente", "Clara Modelo", Role.CLERK, [DESK]),
    Person("assessor", "Tiago Rascunho", Role.AIDE, [DESK]),
    Person("promotora", "Helena Exemplo", Role.PROSECUTOR, [DESK]),
    Person("promotor", "Otávio Fictício", Role.PROSECUTOR, [HEALTH]),
    Person("gestora", "Marina Amostra", Role.MANAGER, []),
    Person("admin", "Artur Ensaio", Role.ADMINISTRATOR, []),
]
COLLEAGUES = [  # who only appear in the history
    Person("beatriz", "Beatriz Suposta", Role.PROSECUTOR, [FAMILY]),
    Person("caio", "Caio Hipotético", Role.PROSECUTOR, [DIFFUSE, REGIONAL]),
    Person("denise", "Denise Figurada", Role.PROSECUTOR, CRIMINAL[:1]),
    Person("edson", "Edson Simulado", Role.PROSECUTOR, CRIMINAL[1:]),
    Person("flavia", "Flávia Inventada", Role.PROSECUTOR, [RIVER]),
    Person("gilberto", "Gilberto Imaginário", Role.PROSECUTOR, [HILLS]),
    Person("iara", "Iara Lendária", Role.CLERK, [RIVER]),
    Person("jonas", "Jonas Esboço", Role.CLERK, [HILLS]),
]


def create_office() -> None:
    Office.objects.update(name="Ministério Público Fictício (demonstração)", demo=True)
    for comarca, municipalities in COMARCAS.items():
        for name in municipalities:
            Municipality.objects.create(name=name, comarca=comarca)

    Unit.objects.update(name=DESK, municipality=SEAT)  # the one that a new database has
    for name in (DIFFUSE, HEALTH, FAMILY, *CRIMINAL, REGIONAL):
        Unit.objects.create(name=name, municipality=SEAT)
    Unit.objects.create(name=RIVER, municipality="Rio das Garças")
    Unit.objects.create(name=HILLS, municipality="Serra Clara")
    for name in OUTSIDE:
        Unit.objects.create(name=name, outside=True, contact="Rua do Exemplo, 100")
    units = Unit.objects.in_bulk(field_name="name")
    for comarca, areas, name in RULES:
        for area in areas.split() or [""]:
            Rule.objects.create(comarca=comarca, area_id=area or None, unit=units[name])

    for number, person in enumerate(WITH_PASSWORD + COLLEAGUES):
        user = User(
            username=person.username,
            name=person.name,
            email=f"{person.username}@exemplo.invalid",
            phone=f"(00) 0000-{number:04d}",
            **{f"is_{person.role}": True},
        )
        user.set_unusable_password()
        user.save()
        user.units.set(units[name] for name in person.units)


def fill_roster() -> None:
    """Four weeks from today, unless somebody is on duty already."""
    if Shift.on_duty():
        return
    today = timezone.make_aware(datetime.combine(timezone.localdate(), datetime.min.time()))
    turns = list(User.objects.filter(is_prosecutor=True, is_active=True).order_by("pk"))
    for week in range(4):
        starts = today + timedelta(weeks=week)
        for rank, user in enumerate(turns[week : week + 2], start=1):
            Shift.objects.create(user=user, starts=starts, ends=starts + timedelta(weeks=1), rank=rank)
