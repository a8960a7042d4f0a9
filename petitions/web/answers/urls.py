from django.urls import path

from petitions.answers.wording import CONFIRMATION_PATH, STATUS_PATH
from petitions.office.models import Role
from petitions.web.answers import citizen, settings, staff
from petitions.web.permissions import READERS
from petitions.web.portal.public import public
from petitions.web.routes import for_roles, post

urlpatterns = [
    path(STATUS_PATH, public(citizen.status), name="citizen_status"),
    path(f"{CONFIRMATION_PATH}<slug:token>/", public(citizen.confirm), name="confirm_address"),
    *for_roles(
        READERS,
        path("respostas/", staff.owed, name="answers"),
        post("respostas/<int:pk>/acao/<slug:name>/", staff.act, name="answer_act"),
        post("respostas/<int:pk>/codigo/", staff.new_code, name="new_code"),
        post("respostas/<int:pk>/aviso/", staff.prepare, name="prepare_notice"),
        path("respostas/<int:pk>/aviso/<int:message_id>/", staff.notice, name="notice"),
        post("respostas/<int:pk>/aviso/<int:message_id>/entrega/", staff.record_delivery, name="notice_delivered"),
        post("respostas/<int:pk>/aviso/<int:message_id>/reenviar/", staff.send_again, name="notice_again"),
    ),
    *for_roles((Role.PROSECUTOR,), post("fila/<int:pk>/perguntar/", staff.ask_in_queue, name="ask_details")),
    *for_roles(
        (Role.ADMINISTRATOR,),
        path("canais/respostas/", settings.general, name="answer_settings"),
        path("canais/respostas/<slug:kind>/", settings.template, name="answer_template"),
        post("canais/respostas/<slug:kind>/original/", settings.reset_template, name="answer_template_reset"),
    ),
]
