from django.db.models import QuerySet


def count_up_to(rows: QuerySet, limit: int) -> int:
    """The number of rows, or `limit` if there are more. The database stops reading there."""
    return rows.values("pk")[:limit].count()
