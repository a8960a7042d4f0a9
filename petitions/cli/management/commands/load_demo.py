from typing import Any

from django.core.management.base import BaseCommand
from django.utils.translation import gettext as _

from petitions.demo.answers import protocol_and_code
from petitions.demo.loading import load


class Command(BaseCommand):
    help = "Fill an empty database with a fictional office, and print new passwords for its users."

    def handle(self, *args: Any, **options: Any) -> None:
        passwords = load()
        self.stdout.write(_("Demonstration: every person, place and petition is fictional."))
        if closed := protocol_and_code():
            message = _(
                "The public form is at /cidadao/. To follow a petition there: %(protocol)s, code %(code)s."
            )
            self.stdout.write(message % {"protocol": closed[0], "code": closed[1]})
        self.stdout.write(_("username").ljust(17) + _("password").ljust(17) + _("role"))
        for user, password in passwords.items():
            role = [*(role.label for role in user.roles), *user.units.all()]
            self.stdout.write(f"{user.username:<17}{password:<17}{', '.join(map(str, role))}")
