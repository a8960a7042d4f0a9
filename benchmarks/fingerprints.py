"""Synthetic fingerprints for the petitions that would have one, as the encoder would take half an hour."""

import random
from collections.abc import Sequence

import numpy as np
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from classifier.related.terms import TERM
from petitions.groups import fingerprints
from petitions.groups.models import Fingerprint
from petitions.lib import bulk
from petitions.ml import related
from petitions.ml.details import Gazetteer
from petitions.ml.models import encoder

WIDTH, SUBJECTS = 384, 200
VARIANTS, RARE = 30, 40  # a text's rare terms come in that many forms, or dozens would be copies of each other


@transaction.atomic
def fill(texts: Sequence[str]) -> None:
    """The terms are those of the texts. A vector has a cosine of about 0.4 with those of its subject."""
    draw, noise = random.Random(0), np.random.default_rng(0)
    subjects = noise.normal(size=(SUBJECTS, WIDTH))
    name = related.name_of(encoder.cached()) or "synthetic"

    def read(reports: list[related.Report]) -> list[related.Fingerprint]:
        return related.fingerprints_of(reports, Gazetteer([]), None)

    terms = [each.terms for each in read([related.Report(text) for text in texts])]
    newest = fingerprints.newest()
    kept = fingerprints.missing(newest | fingerprints.IS_OPEN if newest else Q()).order_by("pk")
    rows = list(kept.values_list("pk", "municipality", "received"))
    places = {town: read([related.Report("", town)])[0].places for town in {row[1] for row in rows}}

    def vector() -> bytes:
        return (
            (20 * (0.8 * subjects[draw.randrange(SUBJECTS)] + noise.normal(size=WIDTH))).astype(np.int8).tobytes()
        )

    def retold(original: bytes) -> bytes:
        copy = np.frombuffer(original, TERM).copy()
        copy["key"][copy["is_name"] | (copy["weight"] >= RARE)] ^= draw.randrange(VARIANTS)
        return copy[np.argsort(copy["key"])].tobytes()

    now, columns = timezone.now(), ["petition", "created", "resembles", *Fingerprint.COLUMNS]
    bulk.insert(
        Fingerprint,
        columns,
        (
            (pk, now, [], retold(draw.choice(terms)), vector(), name, places[town], fingerprints.day_of(received))
            for pk, town, received in rows
        ),
    )
