from django.urls import reverse

from petitions.inbox import receiving
from petitions.office.models import Area
from petitions.screening import urgency


def test_urgency_on_the_way_to_an_outside_body_alerts_the_sender(make_petition, rule, decide, clerk, prosecutor):
    rule("Procon", outside=True)
    decide(petition := make_petition())

    urgency.raise_urgency(clerk, petition.pk)

    assert [alert.user for alert in petition.alerts.all()] == [prosecutor]


def test_a_manager_is_told_to_call_the_unit_that_has_not_answered(
    forwarded, clerk, manager, other_unit, client_for
):
    urgency.raise_urgency(clerk, forwarded.pk)

    assert other_unit.name in client_for(manager).get(reverse("home")).text


def test_the_queue_shows_the_area_that_the_returning_unit_chose(forwarded, receiver, prosecutor, client_for):
    receiving.return_to_sender(receiver, forwarded.pk, "Não é nosso.", area := Area.objects.get(pk="CON"))

    assert f"Área indicada na devolução: {area}" in client_for(prosecutor).get(reverse("queue")).text
