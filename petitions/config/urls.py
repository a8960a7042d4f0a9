from django.urls import include, path

SCREENS = [
    "home",
    "intake",
    "queue",
    "inbox",
    "petition_list",
    "corrections",
    "petition",
    "actions",
    "lookup",
    "preferences",
    "sign_in",
    "first_run",
    "profile",
    "users",
    "sign_on_groups",
    "api_tokens",
    "status",
    "urgency",
    "administration",
    "files",
    "attachments",
    "imports",
    "statistics",
    "learning",
]

urlpatterns = [path("", include(f"petitions.web.{screen}")) for screen in SCREENS]
urlpatterns.append(path("api/v1/", include("petitions.api.urls")))
