from django.urls import include, path

SCREENS = [
    "preferences",
    "sign_in",
    "first_run",
    "profile",
    "users",
    "sign_on_groups",
    "status",
]

urlpatterns = [path("", include(f"petitions.web.{screen}")) for screen in SCREENS]
