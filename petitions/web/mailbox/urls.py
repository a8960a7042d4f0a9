from django.urls import path

from petitions.office.models import Role
from petitions.web.mailbox import settings, tray
from petitions.web.permissions import READERS
from petitions.web.routes import for_roles, post

urlpatterns = [
    *for_roles(
        (Role.ADMINISTRATOR,),
        path("canais/email/", settings.mailbox, name="mailbox_settings"),
        path("canais/email/estado/", settings.state, name="mailbox_state"),
        post("canais/email/tentar/", settings.try_now, name="mailbox_try"),
    ),
    *for_roles(
        READERS,
        path("bandeja/", tray.messages, name="tray"),
        path("bandeja/<int:message_id>/", tray.message, name="tray_message"),
        path("bandeja/<int:message_id>/original/", tray.original, name="tray_original"),
        post("bandeja/<int:message_id>/registrar/", tray.accept, name="tray_accept"),
        post("bandeja/<int:message_id>/descartar/", tray.set_aside, name="tray_set_aside"),
    ),
]
