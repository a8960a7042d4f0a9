from django.urls import path

from petitions.office.models import Role
from petitions.web.portal import frame, report, settings
from petitions.web.portal.public import public
from petitions.web.routes import for_roles

urlpatterns = [
    path("cidadao/", public(report.report), name="portal_form"),
    path("cidadao/brasao/", public(frame.crest), name="portal_crest"),
    path("cidadao/sair/", public(frame.leave), name="portal_exit"),
    *for_roles((Role.ADMINISTRATOR,), path("canais/", settings.page, name="channels")),
]
