from django.urls import include, path

SCREENS = [
    "preferences",
    "sign_in",
    "first_run",
    "profile",
    "users",
    "sign_on_groups",
    "api_tokens",
    "status",
]

urlpatterns = [path("", include(f"petitions.web.{screen}")) for screen in SCREENS]
urlpatterns.append(path("api/v1/", include("petitions.api.urls")))
