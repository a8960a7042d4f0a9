from django.urls import include, path

SCREENS = [
    "preferences",
    "status",
]

urlpatterns = [path("", include(f"petitions.web.{screen}")) for screen in SCREENS]
