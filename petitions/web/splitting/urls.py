from django.urls import path

from petitions.office.models import Role
from petitions.web.routes import for_roles, post
from petitions.web.splitting import views

urlpatterns = for_roles(
    (Role.PROSECUTOR,),
    path("atendimentos/<int:pk>/desmembrar/", views.split, name="split"),
    path("atendimentos/<int:pk>/partes/", views.done, name="split_done"),
    path("atendimentos/<int:pk>/partes/repassar/", views.pass_on, name="pass_on"),
    post("atendimentos/<int:pk>/partes/desfazer/", views.undo, name="undo_split"),
)
