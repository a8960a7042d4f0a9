from django.urls import path

from petitions.office.models import Role
from petitions.web.administration import roster, spreadsheets
from petitions.web.handoff import views
from petitions.web.permissions import MANAGEMENT, READERS
from petitions.web.queue import inbox
from petitions.web.routes import for_roles, post

urlpatterns = [
    *for_roles(
        READERS,
        path("atendimentos/<int:pk>/pdf/", views.compose, name="dossier"),
        path("atendimentos/<int:pk>/pdf/andamento/", views.status, name="dossier_status"),
        path("atendimentos/<int:pk>/pdf/<int:dossier_id>/", views.download, name="dossier_download"),
        post("atendimentos/<int:pk>/pdf/<int:dossier_id>/resolver/", views.settle, name="dossier_settle"),
        path("encaminhamentos/enviar/", views.mail_batch, name="inbox_mail"),
        path("encaminhamentos/enviar/andamento/", inbox.mail_progress, name="inbox_mail_progress"),
        path("encaminhamentos/<int:pk>/", inbox.preview, name="inbox_preview"),
        post("encaminhamentos/numerar/", inbox.record_numbers, name="inbox_number"),
        post("encaminhamentos/entregar/", inbox.record_hand_offs, name="inbox_hand_off"),
    ),
    *for_roles(
        (Role.PROSECUTOR,),
        post("encaminhamentos/receber/", inbox.receive, name="inbox_receive"),
        post(
            "encaminhamentos/<int:pk>/receber/", inbox.answer_dialog, {"name": "receive"}, name="inbox_one_receive"
        ),
        post(
            "encaminhamentos/<int:pk>/devolver/", inbox.answer_dialog, {"name": "return"}, name="inbox_one_return"
        ),
    ),
    *for_roles(
        MANAGEMENT,
        path("plantao/planilha/", spreadsheets.load, {"kind": "roster"}, "roster_sheet"),
        path("plantao/planilha/modelo/", spreadsheets.download, {"kind": "roster"}, "roster_template"),
        path("plantao/regioes/", roster.region_list, name="regions"),
        path("plantao/regioes/nova/", roster.region_form, name="region_add"),
        path("plantao/regioes/<int:pk>/", roster.region_form, name="region_change"),
        path("plantao/regioes/planilha/", spreadsheets.load, {"kind": "regions"}, "regions_sheet"),
        path("plantao/regioes/planilha/modelo/", spreadsheets.download, {"kind": "regions"}, "regions_template"),
    ),
]
