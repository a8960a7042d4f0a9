"""The REST API."""

from petitions.config.settings.environment import env

API_RATE_LIMIT = env.int("API_RATE_LIMIT", default=1200)  # requests a minute, for each token

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["petitions.api.auth.BearerToken"],
    "DEFAULT_PERMISSION_CLASSES": ["petitions.api.auth.HasScope"],
    "DEFAULT_THROTTLE_CLASSES": ["petitions.api.auth.RateLimit"],
    "DEFAULT_PARSER_CLASSES": ["petitions.api.parsers.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "petitions.api.schema.Schema",
    "DEFAULT_METADATA_CLASS": None,
    "EXCEPTION_HANDLER": "petitions.api.errors.handle_exception",
    "URL_FORMAT_OVERRIDE": None,
}

SPECTACULAR_SETTINGS = {
    "TITLE": "Triagem API",
    "VERSION": "1",
    "DESCRIPTION": "A token acts as its account, and reaches what the account would see on the pages.",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_NAME_OVERRIDES": {
        "State": "petitions.records.models.State",
        "RunState": "petitions.learning.models.Run.State",
    },
}
