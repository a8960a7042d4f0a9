"""Apps, database, pages and language."""

from typing import Any

from petitions.config.paths import ASSETS, PACKAGE
from petitions.config.settings.environment import HOME, PUBLIC_URL, SITE_URL, env, server_url

TRIAGEM_HOME = HOME
TRIAGEM_URL = SITE_URL
TRIAGEM_PUBLIC_URL = PUBLIC_URL
TRIAGEM_MODEL = env.str("TRIAGEM_MODEL", default="blend")  # the method that retraining uses

INSTALLED_APPS = [
    "petitions.jobs",
    "petitions.storage",
    "petitions.office",
    "petitions.records",
    "petitions.privacy",
    "petitions.suggestions",
    "petitions.routing",
    "petitions.review",
    "petitions.inbox",
    "petitions.answers",
    "petitions.groups",
    "petitions.splitting",
    "petitions.handoff",
    "petitions.mailbox",
    "petitions.portal",
    "petitions.learning",
    "petitions.automation",
    "petitions.imports",
    "petitions.accounts",
    "petitions.cli",
    "petitions.api",
    "petitions.web",
    "petitions.config",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "django_filters",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
]

_url = server_url("DATABASE_URL", "postgres", "postgresql", "sqlite")
_file = {"ENGINE": "django.db.backends.sqlite3", "NAME": str(HOME / "triagem.sqlite3")}
DATABASES: dict[str, dict[str, Any]] = {"default": env.db_url_config(_url) if _url else _file}
DATABASES["default"] |= {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"]["ENGINE"] == _file["ENGINE"]:
    DATABASES["default"]["OPTIONS"] = {
        # Writers queue up at BEGIN, which is also what select_for_update does on Postgres.
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        # FULL keeps a confirmed save through a power cut; secure_delete wipes what a redaction removes.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON;",
    }
else:
    DATABASES["default"]["ENGINE"] = "petitions.config.postgres"
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 5)

ROOT_URLCONF = "petitions.config.urls"
FORM_RENDERER = "petitions.web.forms.Renderer"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.templatetags.i18n",
                "django.templatetags.static",
                "petitions.web.tags",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "petitions.web.navigation.context",
            ],
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True  # no collectstatic step
STORAGES = {
    "default": {"BACKEND": "petitions.storage.backend.DatabaseStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
FILE_UPLOAD_HANDLERS = [
    "petitions.lib.limits.UploadLimit",
    "django.core.files.uploadhandler.TemporaryFileUploadHandler",
]

LANGUAGE_CODE = "pt-br"
LANGUAGES = [("pt-br", "Português"), ("en", "English")]
LOCALE_PATHS = [PACKAGE / "locale"]
TIME_ZONE = env.str("TRIAGEM_TIME_ZONE", default="America/Sao_Paulo")
