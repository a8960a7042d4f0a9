from django.urls import path

from petitions.office.models import Role
from petitions.web.groups import views
from petitions.web.permissions import MANAGEMENT, READERS
from petitions.web.routes import for_roles, post

urlpatterns = [
    *for_roles(
        (Role.PROSECUTOR,),
        path("fila/<int:pk>/mesmo-fato/", views.related, name="related"),
        post("fila/<int:pk>/decidir-juntas/", views.decide, name="decide_group"),
        post("fila/<int:pk>/desfazer-juntas/<int:joining_id>/", views.undo, name="undo_group"),
        post("grupos/<int:pk>/juntar/", views.join, name="join_group"),
        post("grupos/<int:pk>/sair/", views.leave, name="leave_group"),
    ),
    *for_roles(READERS, path("grupos/<int:pk>/", views.group, name="group")),
    *for_roles(MANAGEMENT, path("grupos/picos/", views.current_spikes, name="spikes")),
]
