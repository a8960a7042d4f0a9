from django.urls import path

from petitions.office.models import Role
from petitions.web.management import views
from petitions.web.routes import for_roles, post

urlpatterns = for_roles(
    (Role.MANAGER,),
    path("acervo/", views.backlog, name="backlog"),
    path("acervo/redistribuir/", views.reassign, name="reassign"),
    post("acervo/redistribuicoes/<int:pk>/desfazer/", views.undo, name="undo_reassignment"),
)
