from django.urls import include, path

SCREENS = [
    "preferences",
]

urlpatterns = [path("", include(f"petitions.web.{screen}")) for screen in SCREENS]
