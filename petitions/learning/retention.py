"""Deleting the files of versions that learned from a text since erased. Their rows and reports stay."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from petitions.learning import promotion, runs
from petitions.learning.models import Report
from petitions.office import audit
from petitions.office.actors import SYSTEM
from petitions.office.models import AuditEntry
from petitions.records.models import Petition
from petitions.suggestions import versions
from petitions.suggestions.models import ModelVersion, Serving

ROLLBACK_WINDOW = timedelta(days=7)
ERASURES = ("petition.redacted", "petition.name_covered")  # audit actions
IMPORT_UNDONE = "import.undone"


def mark_erased_text() -> None:
    for version in ModelVersion.objects.filter(is_starter=False, has_erased_text=False, files_deleted=None):
        if _has_erased_text(version):
            ModelVersion.objects.filter(pk=version.pk).update(has_erased_text=True)


def delete_old_files() -> None:
    """The live version is always kept, and the one before it while a rollback is likely."""
    if runs.active():  # it may have stored files that no version names yet
        return
    now = timezone.now()
    with transaction.atomic():
        serving = Serving.lock()
        previous = promotion.predecessor(serving)
        just_switched = AuditEntry.objects.filter(action__in=promotion.SWITCHES, created__gt=now - ROLLBACK_WINDOW)
        erased = ModelVersion.objects.filter(has_erased_text=True, files_deleted=None)
        for version in erased.exclude(serving=serving):
            if version != previous or not just_switched.exists():
                ModelVersion.objects.filter(pk=version.pk).update(files_deleted=now)
                audit.record(SYSTEM, promotion.FILES_DELETED, version=version.pk)
    versions.delete_unused_files()


def _has_erased_text(version: ModelVersion) -> bool:
    """Word vectors also read unlabelled texts, so erasing any petition that is older than the version counts."""
    began = version.run.created if hasattr(version, "run") else version.created
    since = AuditEntry.objects.filter(created__gte=began)
    erased = since.filter(action__in=ERASURES).values("petition_id")
    if Petition.objects.filter(pk__in=erased, created__lte=version.created).exists():
        return True
    report = since.filter(action=IMPORT_UNDONE).exists() and Report.objects.filter(version=version).first()
    return bool(report and report.trained_on.difference(Petition.objects.values_list("pk", flat=True).iterator()))
