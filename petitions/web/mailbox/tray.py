"""The tray: e-mails that became no petition."""

from django.http import FileResponse, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET

from petitions.mailbox import health, tray
from petitions.mailbox.models import Mailbox
from petitions.web.permissions import StaffRequest
from petitions.web.shortcuts import back_to_petition, paginate, success

PAGE_SIZE = 50


def messages(request: StaffRequest) -> HttpResponse:
    visible, mailbox = tray.visible_to(request.user).defer("text"), Mailbox.get()
    is_aside = request.GET.get("tab") == "aside"
    rows = visible.exclude(set_aside=None).order_by("-received") if is_aside else visible.waiting()
    context = {
        "page": paginate(request, rows if is_aside else rows.order_by("-urgent", "received"), PAGE_SIZE),
        "is_aside": is_aside,
        "waiting": visible.waiting().count(),
        "failure": mailbox and health.failure_of(mailbox),
        "days": tray.KEPT_FOR.days,
    }
    return render(request, "mailbox/tray.html", context)


def message(request: StaffRequest, message_id: int) -> HttpResponse:
    context = {"message": tray.read(request.user, message_id), "days": tray.KEPT_FOR.days}
    return render(request, "mailbox/message.html", context)


@require_GET
def original(request: StaffRequest, message_id: int) -> FileResponse:
    stored = tray.read(request.user, message_id, tray.DOWNLOADED).original
    name = _("original-message") + ".eml"
    return FileResponse(
        stored.storage.open(stored.name),
        as_attachment=True,
        filename=name,
        content_type="application/octet-stream",
    )


def accept(request: StaffRequest, message_id: int) -> HttpResponse:
    petition = tray.accept(request.user, message_id)
    text = _("The message is now in petition %(protocol)s.") % {"protocol": petition}
    return back_to_petition(request, petition.pk, text, "tray")


def set_aside(request: StaffRequest, message_id: int) -> HttpResponse:
    tray.set_aside(request.user, message_id)
    return success(request, _("Message set aside."), "tray")
