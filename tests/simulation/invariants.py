"""What must hold after any act. `stored` has every petition by id."""

import re
from collections import Counter, defaultdict

from django.urls import reverse

from petitions.answers.models import Kind, Message
from petitions.groups.models import Membership
from petitions.inbox import receiving
from petitions.learning import labels
from petitions.learning.evaluation.accuracy import blind_decisions
from petitions.office.actors import SYSTEM
from petitions.records.models import Addition, Alert, Petition
from petitions.reports.measures import MEASURES
from petitions.reports.reports import report
from petitions.reports.selection import Selection
from petitions.reports.workload import workload
from petitions.review import queue
from petitions.review.models import Decision
from petitions.routing import restriction
from petitions.routing.models import Forwarding
from petitions.splitting import splits

WORD = re.compile(r"zq\d{4}k")
SUPERSEDED = ("split", "withdrawn")


def ids(petitions):
    return set(petitions.values_list("pk", flat=True))


def words_by_petition(stored):
    words = {pk: set(WORD.findall(petition.text)) for pk, petition in stored.items()}
    for pk, text in Addition.objects.values_list("petition", "text"):
        words[pk].update(WORD.findall(text))
    return words


def groups():
    members = defaultdict(list)
    for pk, group in Membership.objects.order_by("pk").values_list("pk", "group"):
        members[group].append(pk)
    return list(members.values())


def check_readers(ledger, stored, people):
    assert stored.keys() == ledger.due.keys()
    for user in people:
        allowed = {pk for pk, petition in stored.items() if ledger.may_read(user, petition)}
        assert ids(Petition.objects.visible_to(user)) == allowed, user


def check_copies_are_as_secret(ledger, stored):
    """An original holds its parts' words, and a withdrawn part holds its original's."""
    secret = {pk for pk, petition in stored.items() if petition.secret and not petition.secret_until_screened}
    for part, original in ledger.originals.items():
        if part in secret:
            assert stored[original].secret or original in ledger.lifted, (part, original)
        if original in secret and stored[part].state == "withdrawn":
            assert stored[part].secret or part in ledger.lifted, (part, original)


def check_screen(ledger, stored, user, client, url):
    response = client.get(url)
    assert response.status_code in (200, 204, 403, 404)
    shown, words = response.getvalue().decode(), words_by_petition(stored)
    allowed = {word for pk, petition in stored.items() if ledger.may_read(user, petition) for word in words[pk]}
    assert set(WORD.findall(shown)) <= allowed, (user, url)
    assert not [surname for surname in ledger.withheld if surname in shown], (user, url)


def screens_of(petition):
    own = ["petition", "api:petition-detail", "related", "group"]
    lists = ["petitions", "api:petition-list", "inbox", "home"]
    return [
        *(reverse(name, args=[petition.pk]) for name in own),
        *map(reverse, lists),
        reverse("export", query={"format": "jsonl"}),
    ]


def check_someone_has_each(ledger, stored, people):
    """Whatever awaits a person is listed for a prosecutor who may act on it, or else for the administrators."""
    listed, late = set(), set()
    requests = Message.objects.filter(kind=Kind.DETAILS, ended=None)
    asked = set(requests.values_list("petition", flat=True))
    assert asked == {pk for pk, petition in stored.items() if petition.state == "asking"}
    for user in filter(lambda user: user.is_prosecutor, people):
        for petitions_of in (queue.waiting_for, receiving.incoming, receiving.to_hand_off):
            listed |= ids(petitions_of(user))
        listed |= asked & ids(Petition.objects.decidable_by(user))
        late |= ids(splits.with_late_additions(user))
    if unlisted := {pk for pk, petition in stored.items() if petition.is_open} - listed:
        assert unlisted <= {petition.pk for petition in restriction.stranded(SYSTEM)}

    words = words_by_petition(stored)
    carried = {word for pk in stored if stored[pk].state not in SUPERSEDED or pk in late for word in words[pk]}
    prosecutors = {user.pk for user in people if user.is_prosecutor}
    nobodys = [pk for pk in stored if all((pk, user) in ledger.hidden for user in prosecutors)]
    assert ledger.words <= carried.union(*(words[pk] for pk in nobodys))

    told = Alert.objects.filter(pending=True).values_list("petition", "user")
    assert not ledger.hidden & set(told)
    assert {pk for pk, _ in told} | set(nobodys) >= {pk for pk in stored if stored[pk].escalate_at}


def check_clocks_and_trips(ledger, stored):
    assert {pk: petition.due for pk, petition in stored.items()} == ledger.due
    under_way = dict(Forwarding.objects.filter(status="sent").values_list("petition", "destination"))
    assert under_way == {pk: each.destination_id for pk, each in stored.items() if each.state == "forwarded"}
    assert not [pk for pk, destination in under_way.items() if stored[pk].unit_id == destination]


def check_labels(stored):
    """Only a prosecutor's standing decision is a label, and a group has one, which is never blind evidence."""
    decided = Decision.objects.filter(undo=None, user__is_prosecutor=True).order_by("pk")
    areas = {pk: area for pk, area in dict(decided.values_list("petition", "area")).items() if area}
    expected = {pk for pk in areas if stored[pk].state not in SUPERSEDED}
    found = {label.petition_id: label for label in labels.current()}
    assert all(pk in expected and label.area == areas[pk] for pk, label in found.items())
    blind = set(blind_decisions().values_list("petition", flat=True))
    blind |= {pk for pk, label in found.items() if label.source == "blind"}
    for members in map(set, groups()):
        assert len(members) > 1 and not members & blind
        assert len(members & found.keys()) == bool(members & expected)
        expected -= members
    assert expected <= found.keys()


def check_statistics(stored, manager):
    counted = {pk for pk, petition in stored.items() if petition.state not in SUPERSEDED}
    open_members = ([pk for pk in members if pk in counted and not stored[pk].secret] for members in groups())
    trips = Counter(Forwarding.objects.values_list("status", flat=True))
    in_triage = sum(petition.is_open for petition in stored.values())
    expected = {
        "facts": {"all": len(counted), "repeats": sum(len(members[1:]) for members in open_members)},
        "backlog": {"all": in_triage, "forwarded": trips["sent"]},
        "returns": {"all": trips["received"] + trips["returned"], "returned": trips["returned"]},
    }
    selection = Selection(manager, {})
    assert selection.is_valid()
    for measure, totals in expected.items():
        made = report(selection, MEASURES[measure], "unit")
        assert {name: made.total[name] for name in totals} == totals, measure
    assert workload(manager).total["n_open"] == in_triage
