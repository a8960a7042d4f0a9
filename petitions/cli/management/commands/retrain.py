import json
import os
from typing import Any

from petitions.cli.base import BaseCommand
from petitions.learning import foreground
from petitions.learning.evaluation import summaries
from petitions.learning.models import Run


class Command(BaseCommand):
    help = "Train a new model, put it live unless it does worse, and print its figures as JSON."

    def handle(self, **options: Any) -> None:
        os.nice(10)
        foreground.fetch_encoder()
        run = foreground.perform(Run.Kind.TRAINING, self.log)
        assert run.version is not None
        self.stdout.write(json.dumps(summaries.summarise(run.version), ensure_ascii=False))
