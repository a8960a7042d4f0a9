"""A narrowed queue."""

import pytest
from django.urls import reverse

from petitions.office.models import Area, Municipality, Role
from petitions.review import proposals, queue
from petitions.review.focus import Focus
from petitions.review.labelling import Choice


def taken(user, focus):
    order = []
    while petition := queue.claim_next(user, focus):
        order.append(petition)
        queue.skip(user, petition.pk)
    queue.unskip(user)
    return order


def test_an_area_is_the_one_suggested_given_or_proposed(make_petition, give_suggestion, make_user, prosecutor):
    suggested, given, proposed, other = (
        make_petition(),
        make_petition(clerk_area_id="HEA"),
        *map(make_petition, "ab"),
    )
    give_suggestion(suggested)
    give_suggestion(other, ["EDU", "HEA"])
    proposals.propose(make_user(Role.AIDE), proposed.pk, 0, Choice(Area.objects.get(pk="HEA")))
    assert taken(prosecutor, Focus(area="HEA")) == [suggested, given, proposed]
    assert taken(prosecutor, Focus(prepared=True)) == [proposed]


@pytest.mark.parametrize("focus", [Focus(comarca="Maringá"), Focus(municipality="Sarandi")])
def test_an_urgent_petition_comes_first_from_any_place(focus, make_petition, prosecutor):
    Municipality.objects.create(name="Sarandi", comarca="Maringá")
    make_petition(municipality="Londrina", blind=True)
    near, urgent = make_petition(municipality="sarandi"), make_petition(municipality="Londrina", urgent=True)
    assert taken(prosecutor, focus) == [urgent, near]


def test_a_blind_petition_comes_and_counts_alike_under_every_area(
    make_petition, give_suggestion, prosecutor, client_for
):
    blind = make_petition(blind=True, clerk_area_id="HEA")
    give_suggestion(blind)
    make_petition(clerk_area_id="CON")
    client = client_for(prosecutor)
    for code in ("HEA", "EDU"):
        page = client.post(reverse("narrow_queue"), {"area": code}, follow=True)
        assert page.context["petition"] == blind
        assert "1 de 2 aguardando" in page.text


def test_the_choice_lasts_through_decisions_until_it_is_cleared(make_petition, prosecutor, client_for):
    other, wanted = make_petition(), make_petition(clerk_area_id="EDU")
    client = client_for(prosecutor)
    assert client.post(reverse("narrow_queue"), {"area": "nenhuma"}).status_code == 409
    assert client.post(reverse("narrow_queue"), {"area": "EDU"}, follow=True).context["petition"] == wanted
    assert (
        "Ver a fila inteira"
        in client.post(reverse("decide", args=[wanted.pk]), {"revision": 0, "area": "EDU"}).text
    )
    assert client.post(reverse("narrow_queue"), follow=True).context["petition"] == other
