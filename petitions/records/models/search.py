from django.db import models

from petitions.records.models.petition import Petition


class SearchEntry(models.Model):
    """A petition's stemmed words. The full-text index is built on this table: see `records.search.sql`."""

    petition = models.OneToOneField(Petition, models.CASCADE, primary_key=True, related_name="search_entry")
    terms = models.TextField()
