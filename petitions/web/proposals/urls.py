from django.urls import include, path

urlpatterns = [path("", include("petitions.web.restrictions.urls"))]
