from django.urls import path

from petitions.web.evidence import views
from petitions.web.permissions import READERS
from petitions.web.routes import for_roles, post

urlpatterns = for_roles(
    READERS,
    post("atendimentos/<int:pk>/anexar/", views.attach, name="attach"),
    path("anexos/<int:pk>/situacao/", views.status, name="attachment_status"),
    path("anexos/<int:pk>/ver/", views.viewer, name="attachment_viewer"),
    path("anexos/<int:pk>/previa/", views.preview, name="attachment_preview"),
    post("anexos/<int:pk>/reler/", views.read_again, name="attachment_read_again"),
)
