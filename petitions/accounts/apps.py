from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "petitions.accounts"

    def ready(self) -> None:
        from petitions.accounts import trail  # noqa: F401
