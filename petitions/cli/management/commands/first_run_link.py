from typing import Any

from django.core.management.base import BaseCommand

from petitions.accounts import first_run


class Command(BaseCommand):
    help = "Print the one-time link that creates the first account, or nothing if there is an account."

    def handle(self, *args: Any, **options: Any) -> str | None:
        return first_run.link()
