from django.urls import path

from petitions.office.models import Role
from petitions.web.proposals import views
from petitions.web.queue import narrowing
from petitions.web.routes import for_roles, post

urlpatterns = [
    *for_roles(
        (Role.AIDE,),
        path("preparar/", views.next_petition, name="prepare"),
        post("preparar/rever-pulados/", views.unskip, name="prepare_unskip"),
        path("preparar/<int:pk>/", views.prepare, name="prepare_one"),
        post("preparar/<int:pk>/propor/", views.propose, name="propose"),
        post("preparar/<int:pk>/retirar/", views.withdraw, name="withdraw_proposal"),
        post("preparar/<int:pk>/corrigir/", views.correct, name="prepare_correct"),
        post("preparar/<int:pk>/pular/", views.skip, name="prepare_skip"),
    ),
    *for_roles((Role.AIDE, Role.PROSECUTOR), path("fila/filtro/", narrowing.narrow, name="narrow_queue")),
]
