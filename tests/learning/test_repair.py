import pytest
from django.urls import reverse
from playwright.sync_api import expect

from petitions.learning import labels, runs
from petitions.learning.labels import repair
from petitions.learning.models import LabelIssue, Run
from petitions.lib.errors import Conflict
from petitions.office.models import Area, Role
from petitions.records.models import Petition, Source, State
from petitions.review.labelling import Choice
from petitions.suggestions.models import Serving
from petitions.suggestions.predicting import predict
from tests.browser import violations


@pytest.fixture
def doubtful(load_history):
    petitions = load_history([(f"Relato antigo número {n}.", "FAM") for n in range(4)], reviewed=False)
    for position, petition in enumerate(petitions):
        LabelIssue.objects.create(
            petition=petition, revision=0, unlabelled=False, likely=["DOM", "CHI"], position=position
        )
    return petitions


def queued(user, *, unlabelled):
    return [issue.petition for issue in repair.waiting_for(user, unlabelled=unlabelled).order_by("position")]


@pytest.mark.once
def test_wrong_labels_are_found_with_domestic_violence_first(load_history, texts, perform, prosecutor):
    Area.objects.exclude(pk__in=["DOM", "EDU", "ENV"]).update(retired=True)
    load_history([(text, code) for code in ("DOM", "EDU", "ENV") for text in texts[code][10:]], reviewed=False)
    misfiled = load_history([(text, "ENV") for text in texts["EDU"][:10]])
    hidden = load_history([(text, "EDU") for text in texts["DOM"][:10]])
    perform(Run.Kind.LABEL_CHECK)
    order = queued(prosecutor, unlabelled=False)
    wrong = [petition for petition in order if petition in [*hidden, *misfiled]]
    assert len(wrong) >= max(14, 0.8 * len(order))
    assert wrong == sorted(wrong, key=lambda petition: petition not in hidden)


def test_unlabelled_records_come_least_certain_first(load_history, own_rows, perform, prosecutor):
    load_history(own_rows[:60])
    perform()
    empty, *_ = load_history([("bom dia", None), *((text, None) for text, _ in own_rows[60:80])])
    perform(Run.Kind.LABEL_CHECK)
    order = queued(prosecutor, unlabelled=True)
    long_enough = [petition.text for petition in order if len(petition.text.split()) >= 5]
    certainty = [p["suggestions"][0]["probability"] for p in predict(Serving.get(), long_enough, explain=False)]
    assert len(order) == 21 and certainty == sorted(certainty)
    assert order.index(empty) >= len(long_enough)


def test_a_decision_relabels_and_forwards_nothing(doubtful, prosecutor):
    decision = repair.decide(prosecutor, doubtful[0].pk, 0, Choice(Area.objects.get(pk="DOM")))
    petition = decision.petition
    assert (petition.state, petition.source, petition.secret) == (State.HISTORY, Source.SEEN, True)
    assert labels.current()[0].area == "DOM" and LabelIssue.objects.get(decision=decision).likely == ["DOM", "CHI"]
    with pytest.raises(Conflict):
        repair.decide(prosecutor, petition.pk, 0, Choice(Area.objects.get(pk="CHI")))
    repair.undo(prosecutor, petition.pk, decision.pk)
    assert labels.current()[0].area == "FAM" and queued(prosecutor, unlabelled=False) == doubtful


def test_a_wrong_key_is_undone_after_later_records_were_decided(doubtful, prosecutor, client_for):
    slip, _ = (repair.decide(prosecutor, each.pk, 0, Choice(Area.objects.get(pk="DOM"))) for each in doubtful[:2])
    client, undo = client_for(prosecutor), reverse("label_undo", args=[slip.petition_id, slip.pk])
    assert undo in client.get(reverse("label_review")).text
    assert "número 0" in client.post(undo).text
    assert Petition.objects.filter(pk=slip.petition_id, area="FAM", secret=False).exists()


def test_any_old_record_is_relabelled_from_its_page(doubtful, prosecutor, make_user, other_unit, client_for):
    petition = doubtful[0]
    url = reverse("act", args=[petition.pk, "relabel"])
    repair.decide(prosecutor, petition.pk, 0, Choice(Area.objects.get(pk="DOM")))
    assert client_for(make_user(Role.PROSECUTOR, units=[other_unit])).post(url, {"area": "CON"}).status_code == 404
    assert url in client_for(prosecutor).get(petition.get_absolute_url()).text
    for _ in range(2):
        client_for(prosecutor).post(url, {"area": "CHI"})
    petition.refresh_from_db()
    assert (petition.area_id, petition.imported_area_id, petition.secret) == ("CHI", "FAM", False)
    assert [decision.area_id for decision in petition.decisions.order_by("pk")] == ["DOM", "CHI"]


def test_a_cancelled_check_is_not_shown_as_completed(prosecutor, administrator, client_for):
    runs.cancel(administrator, runs.start(prosecutor, Run.Kind.LABEL_CHECK))
    page = client_for(prosecutor).get(reverse("label_review")).text
    assert "ainda não foi verificado" in page and "cancelad" in page


def test_the_queue_keeps_to_the_readers_units_and_shares_its_work(doubtful, prosecutor, make_user, other_unit):
    doubtful[0].change(redacted=True)
    assert repair.claim_next(make_user(Role.PROSECUTOR, units=[other_unit]), unlabelled=False) is None
    assert repair.claim_next(prosecutor, unlabelled=False).petition == doubtful[1]
    assert repair.claim_next(make_user(Role.PROSECUTOR), unlabelled=False).petition == doubtful[2]


def test_the_queue_works_by_keyboard(doubtful, prosecutor, page_for):
    page = page_for(prosecutor)
    page.goto("/historico/")
    assert violations(page) == []

    def press(*keys, then):
        page.wait_for_selector("#review[data-ready]")
        for key in keys:
            page.keyboard.press(key)
        expect(page.locator("#review")).to_contain_text(then)

    press("2", then="número 1")
    press("Control+z", then="número 0")
    press("1", then="número 1")
    press("=", then="número 2")
    press("0", then="número 3")
    press("s", "a", "u", "Enter", then="ainda não foi verificado")
    assert [(label.area, label.source) for label in labels.current()] == [
        ("DOM", "seen"),
        ("FAM", "seen"),
        ("FAM", "imported"),
        ("HEA", "seen"),
    ]
