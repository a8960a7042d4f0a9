import json
import os
from typing import Any

from django.core.management import BaseCommand

from petitions.learning import foreground
from petitions.learning.models import LabelIssue, Run


class Command(BaseCommand):
    help = "Fill the review of history with the old records whose label seems wrong, or is missing."
    requires_system_checks = []

    def handle(self, **options: Any) -> None:
        os.nice(10)
        self.stderr.style_func = None
        foreground.perform(Run.Kind.LABEL_CHECK, self.stderr.write)
        issues = LabelIssue.objects.filter(decision=None)
        counts = {"doubtful": issues.filter(unlabelled=False), "unlabelled": issues.filter(unlabelled=True)}
        self.stdout.write(json.dumps({name: rows.count() for name, rows in counts.items()}))
