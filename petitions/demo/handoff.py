"""Duty regions, and an outside body's address, for the demonstration."""

from datetime import timedelta

from django.utils import timezone

from petitions.demo.office import COMARCAS, OUTSIDE, SEAT
from petitions.handoff import dossiers
from petitions.inbox import receiving
from petitions.office import regions, roster
from petitions.office.models import Region, Shift, Unit, User


def add() -> None:
    for number, name in enumerate(OUTSIDE, 1):
        Unit.objects.filter(name=name).update(email=f"protocolo@orgao{number}.exemplo.invalid")

    people = User.objects.in_bulk(field_name="username")
    inland = Region(name="Interior", comarcas=[name for name in COMARCAS if name != SEAT])
    for region in (Region(name="Sede", comarcas=[SEAT]), inland):
        regions.save_region(people["gestora"], region)
    today = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)
    for rank, username in enumerate(["flavia", "gilberto"], 1):
        shift = Shift(region=inland, user=people[username], rank=rank, starts=today, ends=today + timedelta(7))
        roster.add_shifts(people["gestora"], shift, weeks=4)

    if petition := receiving.to_hand_off(people["atendente"]).first():
        dossiers.request_pdf(people["atendente"], petition.pk, dossiers.Options(dossiers.default_letter()))
