from datetime import time, timedelta

import pytest
from django.utils import timezone

from petitions.lib.errors import Refusal
from petitions.office import readiness, roster
from petitions.office.models import Role, Shift, User
from petitions.records.models import Petition

DAY = timedelta(days=1)


@pytest.fixture
def add(submit):
    def shift(user, starts, ends, weeks=1):
        now = timezone.localtime()
        starts, ends = (f"{now + days * DAY:%Y-%m-%dT%H:%M}" for days in (starts, ends))
        return submit("roster", user=user.pk, starts=starts, ends=ends, rank=1, weeks=weeks)

    return shift


def test_whoever_is_on_duty_gets_another_units_urgent_petition(add, make_user, make_petition):
    on_duty = make_user(Role.PROSECUTOR, units=[])
    assert "De plantão agora" in add(on_duty, -1, 1)
    petition = make_petition(urgent=True, secret=True)
    assert Petition.objects.decidable_by(on_duty).get() == petition


def test_a_shift_repeats_weekly_and_a_second_click_adds_nothing(administrator, prosecutor):
    starts = timezone.now() + DAY
    for _ in range(2):
        roster.add_shifts(administrator, Shift(user=prosecutor, starts=starts, ends=starts + DAY), weeks=3)
    assert [(shift.starts - starts).days for shift in Shift.objects.all()] == [0, 7, 14]


def test_an_impossible_shift_is_refused(add, prosecutor, clerk):
    assert "terminar depois" in add(prosecutor, 2, 1)
    assert "já terminou" in add(prosecutor, -2, -1)
    add(clerk, 0, 1)
    assert not Shift.objects.exists()


def test_a_shift_under_way_is_cut_short_and_a_future_one_is_removed(add, submit, prosecutor):
    add(prosecutor, -1, 1, weeks=2)
    for shift in Shift.objects.all():
        submit("shift_remove", shift.pk)
    assert (Shift.objects.count(), Shift.on_duty()) == (1, [])


def test_gaps_are_found_between_shifts_and_during_an_absence(add, prosecutor):
    add(prosecutor, -1, 2)
    add(prosecutor, 3, 9)
    first, second = Shift.objects.all()
    assert roster.uncovered() == [(first.ends, second.starts)]
    User.objects.filter(pk=prosecutor.pk).update(absent_until=timezone.localdate() + 10 * DAY)
    [(starts, ends)] = roster.uncovered()
    assert starts <= timezone.now()
    assert (ends.date(), ends.time()) == (timezone.localdate() + 7 * DAY, time.min)


def test_a_weeks_shift_from_this_minute_leaves_no_gap(add, prosecutor):
    assert "Períodos sem plantão" not in add(prosecutor, 0, 7)
    assert roster.uncovered() == []


@pytest.mark.parametrize("dates", [{"ends": "9999-12-31T23:59"}, {"starts": "0001-01-01T00:00"}])
def test_a_slip_in_the_year_is_refused(submit, prosecutor, dates):
    usual = dict.fromkeys(["starts", "ends"], f"{timezone.localtime() + DAY:%Y-%m-%dT%H:%M}")
    assert "Confira o ano" in submit("roster", user=prosecutor.pk, rank=1, weeks=2, **usual | dates)


def test_a_system_account_is_no_prosecutor(administrator, make_user, unit):
    robot, now = make_user(Role.PROSECUTOR, is_system=True), timezone.now()
    with pytest.raises(Refusal):
        roster.add_shifts(administrator, Shift(user=robot, starts=now, ends=now + DAY))
    Shift.objects.create(user=robot, starts=now, ends=now + DAY)
    assert not Shift.on_duty() and not User.prosecutors_of(unit.pk)


def test_the_administrator_is_warned_until_alerts_can_reach_someone(add, prosecutor, settings):
    settings.MAIL_IS_SET_UP = False
    assert [problem.url_name for problem in readiness.warnings()] == ["office_settings", "roster"]
    settings.MAIL_IS_SET_UP = True
    add(prosecutor, -1, 1)
    assert readiness.warnings() == []
    User.objects.update(email="")
    assert prosecutor.name in readiness.warnings()[0].text
