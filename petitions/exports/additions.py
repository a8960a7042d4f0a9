"""A petition's additions as one text, for an export. If no petition in it has any, it lacks the column."""

from collections import defaultdict
from math import ceil
from typing import Any

from django.db.models import Max, Sum
from django.db.models.functions import Length
from django.utils import timezone, translation

from petitions.exports.rows import Serializer
from petitions.lib import bulk
from petitions.records.models import Addition, Petition, PetitionQuerySet
from petitions.tables import escaping

NAME, TITLE = "additions", "Complementos"
HEADING = 100  # characters at most, with the blank lines


class Additions:
    """Those that exist now. A later one could outgrow the columns while the file is being written."""

    def __init__(self, petitions: PetitionQuerySet) -> None:
        last = Addition.objects.aggregate(last=Max("pk", default=0))["last"]
        self._rows = Addition.objects.filter(pk__lte=last).exclude(text="")
        by_petition = self._rows.filter(petitions.as_exists()).order_by().values("petition")
        lengths = by_petition.annotate(length=Sum(Length("text") + HEADING))
        longest = lengths.aggregate(longest=Max("length", default=0))["longest"]
        self.cells = ceil(longest / escaping.SMALLEST_CELL)

    def header(self, *, in_words: bool) -> list[str]:
        first, further = (TITLE, TITLE + " (parte {})") if in_words else (NAME, NAME + "_{}")
        return [first, *map(further.format, range(2, self.cells + 1))][: self.cells]

    def texts(self, petitions: dict[int, dict[str, Any]], serializer: Serializer) -> dict[int, str]:
        """Each is hidden as its petition's account would be. `petitions` has their columns by id."""
        parts = defaultdict(list)
        with translation.override("pt-br"):  # whichever language the pages are in
            for row in self._rows.filter(petition__in=petitions):
                as_account = bulk.instance(Petition, petitions[row.petition_id] | {"text": row.text})
                when = timezone.localtime(row.created, timezone.get_default_timezone())
                kind = row.get_kind_display() + (", lido por máquina" if row.is_machine_read else "")
                text = serializer.serialize(as_account)["text"]
                parts[row.petition_id].append(f"[{kind}, {when:%d/%m/%Y %H:%M}]\n{text}")
        return {pk: "\n\n".join(texts) for pk, texts in parts.items()}
