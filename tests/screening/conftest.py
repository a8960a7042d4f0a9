from datetime import timedelta

import pytest
from django.utils import timezone

from petitions.office.models import Role, Shift


@pytest.fixture
def on_duty(make_user, other_unit):
    """Two prosecutors of another unit, in calling order."""
    now, people = (
        timezone.now(),
        [make_user(Role.PROSECUTOR, units=[other_unit], phone=f"9999-000{n}") for n in (1, 2)],
    )
    for rank, person in enumerate(people, 1):
        Shift.objects.create(user=person, rank=rank, starts=now - timedelta(1), ends=now + timedelta(1))
    return people
