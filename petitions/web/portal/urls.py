from django.urls import path

from petitions.web.portal import frame, report
from petitions.web.portal.public import public

urlpatterns = [
    path("cidadao/", public(report.report), name="portal_form"),
    path("cidadao/brasao/", public(frame.crest), name="portal_crest"),
    path("cidadao/sair/", public(frame.leave), name="portal_exit"),
]
