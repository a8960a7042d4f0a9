from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from petitions.accounts import passwords
from petitions.office.actors import OPERATOR
from petitions.office.models import User


class Command(BaseCommand):
    help = "Cancel a person's password, and print a link with which they choose another."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--remove-totp", action="store_true", help="also turn off two-step verification")

    def handle(self, *args: Any, username: str, remove_totp: bool, **options: Any) -> str:
        user = passwords.local_people().filter(pk__in=User.objects.named(username)).first()
        if user is None:
            raise CommandError(f"No active account called {username!r} signs in with a password.")
        if remove_totp:
            passwords.remove_totp(OPERATOR, user.pk)
        return passwords.issue_link(OPERATOR, user.pk)
