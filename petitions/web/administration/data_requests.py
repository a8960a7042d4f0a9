from typing import Any

from django import forms
from django.db.models import F
from django.http import FileResponse, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _

from petitions.imports.erasure import finish_erasures
from petitions.jobs.queues import enqueue
from petitions.privacy import data_requests, disclosure, erasure
from petitions.privacy.data_requests import Answer
from petitions.privacy.models import DataRequest, RequestedRecord
from petitions.privacy.preview import Preview
from petitions.records import history
from petitions.records.models import Petition
from petitions.records.models.notes import MAX_NOTE
from petitions.records.validators import validate_account, validate_cpf
from petitions.web.forms import DateInput, cleaned, posted, refusal_on, textarea
from petitions.web.permissions import StaffRequest
from petitions.web.shortcuts import paginate, success

PAGE_SIZE = 50


class RequestForm(forms.ModelForm):
    class Meta:
        model = DataRequest
        fields = ["name", "cpf", "received", "reason"]
        widgets = {"received": DateInput, "reason": textarea(3)}
        help_texts = {"received": _("The day on which the person asked. The 15 days to answer run from it.")}


class ReasonForm(forms.Form):
    reason = forms.CharField(label=_("Reason"), max_length=MAX_NOTE, widget=textarea(2))


class AnswerForm(ReasonForm):
    answer = forms.ChoiceField(choices=[(name, name) for name in ("export", "keep")])
    only_copy = forms.BooleanField(
        label=_("The person asked only for a copy"),
        help_text=_("Otherwise the record stays in your list after the download, to be rectified or erased."),
        required=False,
    )


class EraseForm(ReasonForm):
    also = forms.CharField(
        label=_("Other passages to cover"),
        help_text=_("One a line, such as a nickname or an address."),
        max_length=MAX_NOTE,
        required=False,
        widget=textarea(2),
    )
    attachments = forms.BooleanField(label=_("Also delete the attachments"), required=False)


class RectifyForm(ReasonForm):
    revision = forms.IntegerField(widget=forms.HiddenInput)
    name = forms.CharField(label=_("name"), max_length=200, required=False)
    cpf = forms.CharField(label=_("CPF"), max_length=14, required=False, validators=[validate_cpf])
    contact = forms.CharField(label=_("phone or e-mail"), max_length=200, required=False)
    text = forms.CharField(label=_("account"), strip=False, validators=[validate_account], widget=textarea(10))

    field_order = ["name", "cpf", "contact", "text", "reason"]

    def __init__(self, data: QueryDict | None, petition: Petition) -> None:
        fields = ("revision", "name", "cpf", "contact", "text")
        super().__init__(data, initial={name: getattr(petition, name) for name in fields})


def request_list(request: StaffRequest) -> HttpResponse:
    user = request.user
    by_date = DataRequest.objects.order_by("received", "pk")
    pending = by_date.filter(pk__in=data_requests.pending_for(user).values("request"))
    answered = by_date.filter(pk__in=data_requests.answerable_by(user).values("request")).exclude(pk__in=pending)
    filed = data_requests.filed_for(user).order_by(F("closed").desc(nulls_first=True), "-pk")
    page = paginate(request, filed, PAGE_SIZE)
    context = {"pending": pending, "answered": answered.exclude(filed_by=user), "page": page}
    return render(request, "administration/data_requests.html", context)


def add(request: StaffRequest) -> HttpResponse:
    form = RequestForm(posted(request))
    if form.is_valid():
        with refusal_on(form):
            return redirect(data_requests.file(request.user, **form.cleaned_data))
    return render(request, "administration/data_request_new.html", {"form": form})


def detail(request: StaffRequest, pk: int) -> HttpResponse:
    user = request.user
    mine = list(data_requests.answerable_by(user).filter(request=pk).prefetch_related("erasures"))
    is_filer = data_requests.filed_for(user).filter(pk=pk).exists()
    data_request = get_object_or_404(DataRequest.objects.all() if mine else data_requests.filed_for(user), pk=pk)
    data_requests.log_shown(user, mine, history.LISTED)
    elsewhere = data_requests.shown_to_filer(request.user, data_request).exclude(
        pk__in=[record.pk for record in mine]
    )
    context = {
        "data_request": data_request,
        "mine": mine,
        "is_filer": is_filer,
        "elsewhere": elsewhere if is_filer else [],
    }
    return render(request, "administration/data_request.html", context)


def close(request: StaffRequest, pk: int) -> HttpResponse:
    data_requests.close(request.user, pk)
    return success(request, _("The request was closed."), "data_requests")


def record_detail(request: StaffRequest, pk: int) -> HttpResponse:
    record = _record(request, pk)
    data_requests.log_shown(request.user, [record], history.OPENED)
    petition = record.petition
    context = {
        "record": record,
        "petition": petition,
        "text": petition.text if record.own else petition.readable_text,
        "identity": petition if record.own else petition.readable_identity,
        "form": AnswerForm(),
    }
    return render(request, "administration/requested_record.html", context)


def answer(request: StaffRequest, pk: int) -> HttpResponseBase:
    record, values = _record(request, pk), cleaned(AnswerForm, request.POST)
    if values["answer"] == "export":
        archive = disclosure.export(request.user, pk, values["reason"], only_copy=values["only_copy"])
        return FileResponse(archive, as_attachment=True, filename=f"{record.petition.protocol}.zip")
    data_requests.keep(request.user, pk, values["reason"])
    return _answered(request, record, _("Your answer was recorded."))


def erase(request: StaffRequest, pk: int, answer: Answer) -> HttpResponse:
    """Preview a covering or a redaction, and confirm it."""
    user, record, data = request.user, _record(request, pk), request.POST
    erasure.require_erasable(record, answer)
    data_requests.log_shown(user, [record], history.OPENED)
    data_requests.log_revealing(user, record)
    form = EraseForm(data) if "confirm" in data else EraseForm(initial=data.dict())
    also, seen = data.get("also", "")[:MAX_NOTE], data.get("checksum", "")
    chosen = set(data.getlist("passage"))
    if form.is_valid():
        with refusal_on(form):
            reason, attachments = form.cleaned_data["reason"], form.cleaned_data["attachments"]
            if answer == Answer.REDACTED:
                done = erasure.redact(user, pk, reason, seen)
            else:
                done = erasure.cover(user, pk, reason, seen, chosen, also=also, attachments=attachments)
            enqueue(finish_erasures)
            report = "; ".join(f"{label}: {count}" for label, count in done.report)
            return _answered(request, record, _("%s. Copies elsewhere are deleted next.") % report)
    context = {
        "record": record,
        "form": form,
        "preview": Preview(record, also),
        "whole": answer == Answer.REDACTED,
        "unticked": set(data.get("shown", "").split()) - chosen,
    }
    return render(request, "administration/erasure.html", context)


def rectify(request: StaffRequest, pk: int) -> HttpResponse:
    record = _record(request, pk)
    data_requests.require_own(record)
    data_requests.log_shown(request.user, [record], history.OPENED)
    form = RectifyForm(posted(request), petition=record.petition)
    if form.is_valid():
        with refusal_on(form):
            data_requests.rectify(request.user, pk, **form.cleaned_data)
            return _answered(request, record, _("Your answer was recorded."))
    title = _("Rectify %(protocol)s") % {"protocol": record.petition.protocol}
    context = {"form": form, "title": title, "back": record.get_absolute_url()}
    return render(request, "administration/form.html", context)


def _record(request: StaffRequest, pk: int) -> RequestedRecord:
    return get_object_or_404(data_requests.answerable_by(request.user), pk=pk)


def _answered(request: StaffRequest, record: RequestedRecord, message: Any) -> HttpResponse:
    more = data_requests.answerable_by(request.user).filter(request=record.request).exists()
    return success(request, message, record.request if more else "data_requests")
