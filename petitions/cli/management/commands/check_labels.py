import json
import os
from typing import Any

from petitions.cli.base import BaseCommand
from petitions.learning import foreground
from petitions.learning.models import LabelIssue, Run


class Command(BaseCommand):
    help = "Fill the review of history with the old records whose label seems wrong, or is missing."

    def handle(self, **options: Any) -> None:
        os.nice(10)
        foreground.perform(Run.Kind.LABEL_CHECK, self.log)
        issues = LabelIssue.objects.filter(decision=None)
        counts = {"doubtful": issues.filter(unlabelled=False), "unlabelled": issues.filter(unlabelled=True)}
        self.stdout.write(json.dumps({name: rows.count() for name, rows in counts.items()}))
