from importlib import import_module

from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "petitions.accounts"

    def ready(self) -> None:
        import_module("petitions.accounts.signals")  # it imports models, which cannot be loaded any earlier
