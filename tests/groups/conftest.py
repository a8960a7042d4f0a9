from pathlib import Path

import pytest

from petitions.groups import fingerprints, joining, pool
from petitions.groups.models import Membership
from petitions.office.models import Area
from petitions.records.models import Petition
from petitions.review.labelling import Choice

# Model-written: forty people's reports of one water outage.
OUTAGE = (Path(__file__).parent / "outage.txt").read_text(encoding="utf-8").splitlines()
# Of those, some that name the neighbourhood, and so are likely by their words alone.
NAMED = [text for text in OUTAGE if "guaraituba" in text.lower()]


def groups():
    """The groups, each as a set of petition ids."""
    members = list(Membership.objects.order_by("pk").values_list("group", "pk"))
    return [{pk for other, pk in members if other == group} for group in dict(members)]


@pytest.fixture(autouse=True)
def empty_pool():
    pool.forget()


@pytest.fixture
def report(make_petition):
    """Register a report, by default the next of the outage, and read it as a worker would."""
    texts = iter(NAMED)

    def make(text=None, municipality="Colombo", **fields):
        petition = make_petition(text or next(texts), municipality=municipality, **fields)
        fingerprints.store([petition])
        return petition

    return make


@pytest.fixture
def join(prosecutor):
    """Open the first petition, tick the others and decide. With `area=None`, follow one that is decided."""

    def act(*petitions, area="CON", by=prosecutor, **options):
        first, *others = (Petition.objects.get(pk=each.pk) for each in petitions)
        choice = Choice(Area.objects.get(pk=area)) if area else options.pop("choice", None)
        done = joining.join(by, first.pk, first.revision, {p.pk: p.revision for p in others}, choice, **options)
        for each in petitions:
            each.refresh_from_db()
        return done

    return act
