"""Recognising the rows that are already here, so that importing twice adds nothing."""

from typing import Any

from django.db.models import Q
from django.db.models.functions import Length
from django.utils.translation import gettext as _

from petitions.records.models import Petition


class Repeats:
    """Matches by number or key. With the same text, 123 also matches 000123: spreadsheets drop the zeros."""

    def __init__(self) -> None:
        numbered = Petition.objects.filter(external_id__isnull=False)
        self._widths = list(numbered.values_list(Length("external_id"), flat=True).distinct())
        self._known: dict[Any, Petition] = {}

    def look_up(self, rows: list[dict[str, Any]]) -> None:
        """Fetch what these rows may repeat, in place of what was fetched before."""
        numbers = {row["external_id"] for row in rows if "external_id" in row}
        numbers |= {n.lstrip("0").zfill(width) for n in numbers if n.isdigit() for width in self._widths}
        keys = [row["key"] for row in rows if "key" in row]
        stored = Petition.objects.filter(Q(external_id__in=numbers) | Q(key__in=keys))
        self._known.clear()
        for petition in stored.only("external_id", "key", "text", "redacted", "revision", "area", "imported_area"):
            self.add(petition)

    def add(self, petition: Petition) -> None:
        for name in _names(petition.external_id, petition.key, petition.text):
            self._known[name] = petition

    def find(self, row: dict[str, Any]) -> Petition | None:
        for name in _names(row.get("external_id"), row.get("key"), row["text"]):
            if name in self._known:
                return self._known[name]
        return None


def _names(number: str | None, key: Any, text: str) -> list[Any]:
    return [name for name in (number, key, number and (number.lstrip("0"), text)) if name]


def difference(earlier: Petition, fields: dict[str, Any]) -> str:
    """Why a row is not a mere repeat of the petition that has its number. An import never overwrites."""
    if earlier.redacted:
        return ""
    if earlier.text != fields["text"] and not (
        earlier.revision and earlier.earlier_texts.filter(text=fields["text"]).exists()
    ):
        return _("Another petition already has this number, with a different account.")
    if fields.get("imported_area_id") not in (None, earlier.area_id, earlier.imported_area_id):
        return _("This petition is already here without this area, and was left as it is.")
    return ""
