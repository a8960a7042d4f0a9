"""A petition's PDF: asking for it, following it, and e-mailing one or several."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_GET

from petitions.handoff import dossiers
from petitions.handoff.models import MAX_LETTER, Status
from petitions.inbox import receiving
from petitions.lib.errors import Refusal
from petitions.office import audit
from petitions.office.models import User
from petitions.records import history
from petitions.records.models import Identity, Petition
from petitions.records.models.notes import MAX_NOTE
from petitions.routing.models import Forwarding
from petitions.web.forms import posted, refusal_on, textarea
from petitions.web.permissions import StaffRequest
from petitions.web.queue.inbox import act_on_each, ids_in, url_of
from petitions.web.shortcuts import success

SHOWN = 5
MESSAGE_WARNING = _("An e-mail goes whole, with all its files and any secret code that it quotes.")


class LetterForm(forms.Form):
    letter = forms.CharField(
        label=_("Cover letter"),
        required=False,
        max_length=MAX_LETTER,
        initial=dossiers.default_letter,
        widget=textarea(8),
        help_text=_("The date, addressee, protocol and your signature are added. Leave it blank for no letter."),
    )
    with_notes = forms.BooleanField(
        label=_("Include the staff's notes in the history"),
        required=False,
        help_text=_("The grounds of the decision are always included."),
    )


class DossierForm(LetterForm):
    attachment_ids = forms.TypedMultipleChoiceField(
        label=_("Attachments"), coerce=int, required=False, widget=forms.CheckboxSelectMultiple
    )
    reason = forms.CharField(label=_("Reason"), required=False, max_length=MAX_NOTE, widget=textarea(2))

    def __init__(self, user: User, petition: Petition, data: Any, *, can_mail: bool) -> None:
        files = [each for each in petition.attachments.order_by("pk") if not each.removed]
        is_protected = petition.has_covered_text
        initial: dict[str, Any] = {"attachment_ids": dossiers.default_attachments(petition)}
        last = petition.dossiers.filter(user=user).last()
        if last and last.is_current:  # so that what was checked in a PDF is what is then sent
            initial = {"with_notes": last.with_notes, "attachment_ids": last.attachment_ids}
        if last:
            initial["letter"] = petition.readable(last.letter)
        super().__init__(data, initial=initial)

        chosen = self.fields["attachment_ids"]
        chosen.choices = [(each.pk, f"{each.label} ({each.get_kind_display()})") for each in files]  # type: ignore[attr-defined]
        chosen.help_text = (
            _("Nothing inside a file is covered. Tick only those that you know do not identify anyone.")
            if is_protected
            else _("Pictures and PDFs become pages, without their metadata. Other files are embedded as they are.")
        )
        if any(map(dossiers.is_message, files)):
            chosen.help_text = f"{chosen.help_text} {MESSAGE_WARNING}"
        if not files or (is_protected and not user.is_prosecutor):
            del self.fields["attachment_ids"]
        needs = []
        if petition.secret and can_mail:
            needs.append(gettext("Required to e-mail a secret petition."))
        if petition.identity == Identity.WITHHELD and "attachment_ids" in self.fields:
            needs.append(gettext("Required to include a file, which counts as revealing the identity."))
        self.fields["reason"].help_text = " ".join(needs)
        if not needs:
            del self.fields["reason"]


def compose(request: StaffRequest, pk: int) -> HttpResponse:
    user = request.user
    context = _status(user, pk)
    petition = context["petition"]
    if not dossiers.is_printable(petition):
        raise Refusal(dossiers.NOT_PRINTABLE)
    form = DossierForm(user, petition, posted(request), can_mail=context["can_mail"])
    if form.is_valid():
        with refusal_on(form):
            options = dossiers.Options(**{"attachment_ids": [], **form.cleaned_data})
            if forwarding_ids := ids_in(request.POST, "send"):
                dossiers.request_mail(user, pk, forwarding_ids[0], options)
                return success(
                    request, _("The hand-off will be recorded as soon as the e-mail has gone."), petition
                )
            dossiers.request_pdf(user, pk, options)
            return redirect("dossier", pk)
    audit.record(user, history.OPENED, pk)
    context |= {"form": form, "forwarding": dossiers.current_forwarding(petition), "composing": True}
    return render(request, "handoff/compose.html", context)


def status(request: StaffRequest, pk: int) -> HttpResponse:
    context: dict[str, Any] = _status(request.user, pk) | {"composing": "composing" in request.GET}
    response = render(request, "handoff/panel.html#status", context)
    if request.GET.get("state", context["petition"].state) != context["petition"].state:
        response["HX-Refresh"] = "true"  # the e-mail has gone, which changes the rest of the page
    return response


@require_GET
def download(request: StaffRequest, pk: int, dossier_id: int) -> FileResponse:
    dossier, content = dossiers.fetch(request.user, pk, dossier_id)
    return FileResponse(content, as_attachment=True, filename=dossier.filename)


def settle(request: StaffRequest, pk: int, dossier_id: int) -> HttpResponse:
    dossiers.settle(request.user, pk, dossier_id, arrived="arrived" in request.POST)
    return success(request, _("Saved."), "petition", pk)


def mail_batch(request: StaffRequest) -> HttpResponse:
    """One letter for several petitions, each of which goes in a message of its own."""
    user, form = request.user, LetterForm(posted(request))
    waiting = receiving.to_hand_off(user)
    if form.is_valid():
        seen = Forwarding.objects.filter(pk__in=ids_in(request.POST, "send"))
        by_petition, options = dict(seen.values_list("petition", "pk")), dossiers.Options(**form.cleaned_data)
        done, problems = act_on_each(
            user, by_petition, lambda pk: dossiers.request_mail(user, pk, by_petition[pk], options)
        )
        if done:
            queued = ngettext("%(count)s e-mail is on its way.", "%(count)s e-mails are on their way.", len(done))
            messages.success(request, queued % {"count": len(done)})
        for problem in problems:
            messages.error(request, problem)
        return redirect(url_of("outside"))

    ticked = ids_in(request.GET, "petition")
    if len(ticked) == 1:
        return redirect("dossier", ticked[0])
    chosen = Forwarding.objects.filter(waiting.as_exists(), petition__in=ticked, status=Forwarding.Status.SENT)
    rows = [
        (forwarding, _why_not_in_batch(user, forwarding.petition))
        for forwarding in chosen.select_related("petition__destination").order_by("petition")
    ]
    context = {"form": form, "rows": rows, "count": sum(not obstacle for _forwarding, obstacle in rows)}
    return render(request, "handoff/batch.html", context)


def _why_not_in_batch(user: User, petition: Petition) -> str:
    alone = gettext("It is secret, so it goes only by itself.") if petition.secret else ""
    return dossiers.obstacle_to_mail(user, petition) or alone


def _status(user: User, pk: int) -> dict[str, Any]:
    visible = Petition.objects.visible_to(user).select_related("unit", "destination")
    petition = get_object_or_404(visible.prefetch_related("attachments"), pk=pk)
    own = petition.dossiers.filter(user=user) | petition.dossiers.exclude(address="")
    shown = list(own.exclude(status=Status.CANCELLED).select_related("user").order_by("-pk")[:SHOWN])
    is_waiting = receiving.to_hand_off(user).contains(petition)
    obstacle = dossiers.obstacle_to_mail(user, petition) if is_waiting else ""
    is_busy = any(each.address and (each.is_under_way or each.status == Status.UNCERTAIN) for each in shown)
    return {
        "petition": petition,
        "dossiers": shown,
        "obstacle": obstacle,
        "can_mail": is_waiting and not (obstacle or is_busy),
        "poll_seconds": min((10 if each.error else 1 for each in shown if each.is_under_way), default=0),
    }
