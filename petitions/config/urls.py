from django.urls import include, path

# The modules in each folder of petitions/web that have `urlpatterns`.
SCREENS = {
    "home": ["views", "preferences"],
    "intake": ["views", "receipt"],
    "queue": ["validation", "inbox"],
    "petitions": ["search", "detail", "actions", "corrections", "attachments", "export", "lookup"],
    "statistics": ["views"],
    "learning": ["overview", "version", "automation", "history"],
    "imports": ["views"],
    "accounts": ["sign_in", "first_run", "profile", "users", "groups", "api_tokens"],
    "administration": [
        "areas", "places", "rules", "spreadsheets", "roster", "settings", "audit_trail", "data_requests", "status",
    ],
}  # fmt: skip

urlpatterns = [
    *(path("", include(f"petitions.web.{folder}.{name}")) for folder in SCREENS for name in SCREENS[folder]),
    path("api/v1/", include("petitions.api.urls")),
]
