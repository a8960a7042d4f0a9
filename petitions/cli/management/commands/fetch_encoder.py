import os
import signal
import sys
from typing import Any

from petitions.cli.base import BaseCommand
from petitions.ml.models import encoder


class Command(BaseCommand):
    help = "Download the pretrained encoder named by TRIAGEM_ENCODER, unless that was done before."

    def handle(self, **options: Any) -> None:
        os.nice(19)  # behind the starter, which is being trained at the same time
        signal.signal(signal.SIGTERM, lambda *received: sys.exit(1))  # so that a partial download is removed
        self.stdout.write("The encoder is ready." if encoder.fetch() else "The encoder is switched off.")
