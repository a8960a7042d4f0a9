from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import F
from django.http import FileResponse, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from petitions.office.models import Role
from petitions.privacy import data_requests, disclosure, erasure
from petitions.privacy.models import DataRequest
from petitions.records import history
from petitions.records.models import Identity, Petition
from petitions.records.models.notes import MAX_NOTE
from petitions.records.validators import validate_account, validate_cpf
from petitions.web.forms import cleaned, lines, posted, refusal_on
from petitions.web.guards import StaffRequest, for_roles

PAGE_SIZE = 50
FILERS = (Role.ADMINISTRATOR, Role.PROSECUTOR)


class RequestForm(forms.ModelForm):
    class Meta:
        model = DataRequest
        fields = ["name", "cpf", "reason"]
        widgets = {"reason": lines(3)}


class ReasonForm(forms.Form):
    reason = forms.CharField(label=_("Reason"), max_length=MAX_NOTE, widget=lines(2))


class AnswerForm(ReasonForm):
    answer = forms.ChoiceField(choices=[(name, name) for name in ("export", "redact", "cover", "keep")])
    attachments = forms.BooleanField(label=_("Also delete the attachments"), required=False)


class RectifyForm(ReasonForm):
    revision = forms.IntegerField(widget=forms.HiddenInput)
    name = forms.CharField(label=_("name"), max_length=200, required=False)
    cpf = forms.CharField(label=_("CPF"), max_length=14, required=False, validators=[validate_cpf])
    contact = forms.CharField(label=_("phone or e-mail"), max_length=200, required=False)
    text = forms.CharField(label=_("account"), strip=False, validators=[validate_account], widget=lines(10))

    field_order = ["name", "cpf", "contact", "text", "reason"]

    def __init__(self, data: QueryDict | None, petition: Petition) -> None:
        fields = ("revision", "name", "cpf", "contact", "text")
        super().__init__(data, initial={name: getattr(petition, name) for name in fields})


@for_roles(*FILERS)
def listing(request: StaffRequest) -> HttpResponse:
    user = request.user
    pending = DataRequest.objects.filter(pk__in=data_requests.pending_for(user).values("request"))
    filed = data_requests.filed_for(user).order_by(F("closed").desc(nulls_first=True), "-pk")
    page = Paginator(filed, PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "administration/data_requests.html", {"pending": pending.order_by("pk"), "page": page})


@for_roles(*FILERS)
def file(request: StaffRequest) -> HttpResponse:
    form = RequestForm(posted(request))
    if form.is_valid():
        with refusal_on(form):
            return redirect(data_requests.file(request.user, **form.cleaned_data))
    return render(request, "administration/data_request_new.html", {"form": form})


@for_roles(*FILERS)
def show(request: StaffRequest, pk: int) -> HttpResponse:
    user = request.user
    mine = list(data_requests.answerable_by(user).filter(request=pk))
    is_filer = data_requests.filed_for(user).filter(pk=pk).exists()
    asked = get_object_or_404(DataRequest.objects.all() if mine else data_requests.filed_for(user), pk=pk)
    data_requests.log_showing(user, mine, history.LISTED)
    elsewhere = data_requests.traceable(asked).exclude(pk__in=[record.pk for record in mine])
    context = {"asked": asked, "mine": mine, "is_filer": is_filer, "elsewhere": elsewhere if is_filer else []}
    return render(request, "administration/data_request.html", context)


@require_POST
@for_roles(*FILERS)
def close(request: StaffRequest, pk: int) -> HttpResponse:
    data_requests.close(request.user, pk)
    messages.success(request, gettext("The request was closed."))
    return redirect("data_requests")


@for_roles(Role.PROSECUTOR)
def show_record(request: StaffRequest, pk: int) -> HttpResponse:
    record = get_object_or_404(data_requests.answerable_by(request.user), pk=pk)
    data_requests.log_showing(request.user, [record], history.OPENED)
    petition = record.petition
    identity = {field: getattr(petition, field) for field in ("name", "cpf", "contact")}
    context = {
        "record": record,
        "petition": petition,
        "text": petition.text if record.own else petition.readable_text,
        "identity": identity if record.own else petition.readable_identity,
        "withheld": petition.identity == Identity.WITHHELD,
        "form": AnswerForm(),
    }
    return render(request, "administration/requested_record.html", context)


@require_POST
@for_roles(Role.PROSECUTOR)
def answer(request: StaffRequest, pk: int) -> HttpResponseBase:
    user, typed = request.user, cleaned(AnswerForm, request.POST)
    record = get_object_or_404(data_requests.answerable_by(user), pk=pk)
    match typed["answer"]:
        case "export":
            archive = disclosure.export(user, pk, typed["reason"])
            return FileResponse(archive, as_attachment=True, filename=f"{record.petition.protocol}.zip")
        case "redact":
            erasure.redact(user, pk, typed["reason"])
        case "cover":
            erasure.cover_name(user, pk, typed["reason"], attachments=typed["attachments"])
        case _:
            data_requests.keep(user, pk, typed["reason"])
    return _answered(request, record.request)


@for_roles(Role.PROSECUTOR)
def rectify(request: StaffRequest, pk: int) -> HttpResponse:
    record = get_object_or_404(data_requests.answerable_by(request.user), pk=pk)
    data_requests.require_own(record)
    data_requests.log_showing(request.user, [record], history.OPENED)
    form = RectifyForm(posted(request), petition=record.petition)
    if form.is_valid():
        with refusal_on(form):
            data_requests.rectify(request.user, pk, **form.cleaned_data)
            return _answered(request, record.request)
    title = gettext("Rectify %(protocol)s") % {"protocol": record.petition.protocol}
    context = {"form": form, "title": title, "back": record.get_absolute_url()}
    return render(request, "administration/form.html", context)


def _answered(request: StaffRequest, asked: DataRequest) -> HttpResponse:
    messages.success(request, gettext("Your answer was recorded."))
    more = data_requests.answerable_by(request.user).filter(request=asked).exists()
    return redirect(asked if more else "data_requests")


urlpatterns = [
    path("titulares/", listing, name="data_requests"),
    path("titulares/novo/", file, name="data_request_add"),
    path("titulares/<int:pk>/", show, name="data_request"),
    path("titulares/<int:pk>/encerrar/", close, name="data_request_close"),
    path("titulares/registros/<int:pk>/", show_record, name="requested_record"),
    path("titulares/registros/<int:pk>/responder/", answer, name="requested_record_answer"),
    path("titulares/registros/<int:pk>/retificar/", rectify, name="requested_record_rectify"),
]
