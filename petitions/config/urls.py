from django.urls import include, path

urlpatterns = [path("", include("petitions.web.urls")), path("api/v1/", include("petitions.api.urls"))]
