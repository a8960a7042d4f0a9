from django.db import models

from petitions.records.models.petition import Petition


class SearchEntry(models.Model):
    """What a petition is found by. The full-text index is built on this table: see `records.search.sql`."""

    OTHERS = "|"

    petition = models.OneToOneField(Petition, models.CASCADE, primary_key=True, related_name="search_entry")
    # The matter's stemmed words, then OTHERS, then the other words, and other spellings of its numbers.
    terms = models.TextField()


class Reindexing(models.Model):
    """A migration that changes the terms adds this row. A worker counts it down, and then deletes it."""

    up_to = models.BigIntegerField()  # petitions up to this id still have the old terms
