from django.urls import path

from petitions.office.models import Role
from petitions.web.permissions import READERS
from petitions.web.restrictions import office, views
from petitions.web.routes import for_roles, post

urlpatterns = [
    *for_roles(
        READERS,
        path("atendimentos/<int:pk>/impedimentos/", views.of_petition, name="exclusions"),
        post("atendimentos/<int:pk>/impedimentos/declarar/", views.recuse, name="recuse"),
        post("atendimentos/<int:pk>/impedimentos/restringir/", views.mark, name="restrict"),
    ),
    *for_roles(
        (Role.PROSECUTOR,),
        path("restritos/", views.to_check, name="restrictions_to_check"),
        post("atendimentos/<int:pk>/impedimentos/liberar/", views.release, name="release"),
        post("atendimentos/<int:pk>/impedimentos/manter/", views.uphold, name="uphold"),
    ),
    *for_roles(
        (Role.ADMINISTRATOR,),
        path("configuracoes/restritos/", office.route, name="restricted_route"),
        post("configuracoes/restritos/<int:pk>/liberar/", office.release, name="release_stranded"),
    ),
]
