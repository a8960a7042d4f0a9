"""The administration of accounts."""

from typing import Any

from allauth.mfa.utils import is_mfa_enabled
from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from petitions.accounts import passwords, staff
from petitions.office.models import Role, Unit, User
from petitions.web.forms import posted, refusal_on
from petitions.web.guards import StaffRequest, for_roles

PAGE_SIZE = 50
ROLE_HELP = {
    "is_clerk": _("Registers petitions, and reads those of their units that are not secret."),
    "is_prosecutor": _("Validates and forwards their units' petitions, secret ones included."),
    "is_manager": _("Sees statistics, the roster and the audit trail. Reads no petition."),
    "is_administrator": _("Manages accounts, areas, rules and models. Reads no petition."),
}
ROLE_FIELDS = list(ROLE_HELP)


class AbsenceForm(forms.ModelForm):
    """What people may change for themselves."""

    class Meta:
        model = User
        fields = ["phone", "absent_until", "substitute"]
        widgets = {"absent_until": forms.DateInput(attrs={"type": "date"}, format="%Y-%m-%d")}
        help_texts = {
            "phone": _("Clerks see a prosecutor's number when a petition is urgent."),
            "absent_until": _("The absence starts as soon as it is saved, and includes this day."),
            "substitute": _("Meanwhile, this prosecutor reads and decides for the absent one's units."),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        prosecutors = User.objects.people().filter(is_prosecutor=True).exclude(pk=self.instance.pk)
        substitute: Any = self.fields["substitute"]
        substitute.queryset, substitute.empty_label = prosecutors, gettext("Nobody")


class UserForm(AbsenceForm):
    units = forms.ModelMultipleChoiceField(
        Unit.objects.filter(outside=False), required=False, label=_("Units"), widget=forms.CheckboxSelectMultiple
    )

    class Meta(AbsenceForm.Meta):
        fields = ["name", "username", "email", "is_system", *ROLE_FIELDS, "units", *AbsenceForm.Meta.fields]
        help_texts = AbsenceForm.Meta.help_texts | ROLE_HELP

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            del self.fields["is_system"]
            if self.instance.uses_single_sign_on:
                for name in self.fields.keys() - AbsenceForm.Meta.fields:
                    self.fields[name].disabled = True
        elif len(units := Unit.objects.filter(outside=False)[:2]) == 1:
            self.initial["units"] = list(units)

    def clean(self) -> None:
        super().clean()
        chosen = self.cleaned_data
        if self.fields["units"].disabled:
            return
        if not any(chosen.get(role) for role in ROLE_FIELDS):
            self.add_error(None, gettext("Choose at least one role."))
        if (chosen.get("is_clerk") or chosen.get("is_prosecutor")) and not chosen.get("units"):
            self.add_error("units", gettext("Clerks and prosecutors need at least one unit."))


@for_roles(Role.ADMINISTRATOR)
def list_users(request: StaffRequest) -> HttpResponse:
    query = request.GET.get("q", "").replace("\x00", "").strip()[:200]
    found = User.objects.filter(Q(name__icontains=query) | Q(username__icontains=query))
    found = found.annotate(is_local=Exists(passwords.local_people().filter(pk=OuterRef("pk"))))
    pages = Paginator(found.order_by("-is_active", "name", "pk").prefetch_related("units"), PAGE_SIZE)
    context = {
        "page": pages.get_page(request.GET.get("page")),
        "query": query,
        "today": timezone.localdate(),
    }
    return render(request, "users/list.html", context)


@for_roles(Role.ADMINISTRATOR)
def add_user(request: StaffRequest) -> HttpResponse:
    form = UserForm(posted(request), initial={"is_system": "system" in request.GET})
    if form.is_valid():
        with refusal_on(form):
            person = staff.create(request.user, **form.cleaned_data)
            if not person.is_system:
                return _show_link(request, person, passwords.link_for(person))
            messages.success(request, gettext("Account created. Now give it a token."))
            return redirect("api_tokens")
    return render(request, "users/form.html", {"form": form})


@for_roles(Role.ADMINISTRATOR)
def edit_user(request: StaffRequest, pk: int) -> HttpResponse:
    form = UserForm(posted(request), instance=get_object_or_404(User, pk=pk))
    if form.is_valid():
        with refusal_on(form):
            staff.change(request.user, pk, **form.cleaned_data)
            messages.success(request, gettext("Account saved."))
            return redirect("home" if pk == request.user.pk and not form.instance.is_administrator else "users")
    person = User.objects.get(pk=pk)
    context = {
        "form": form,
        "person": person,
        "can_reset": person != request.user and passwords.local_people().filter(pk=pk).exists(),
        "has_totp": is_mfa_enabled(person),
    }
    return render(request, "users/form.html", context)


@for_roles(Role.ADMINISTRATOR)
@require_POST
def set_active(request: StaffRequest, pk: int, active: bool) -> HttpResponse:
    staff.set_active(request.user, get_object_or_404(User, pk=pk).pk, active)
    messages.success(request, gettext("Account reactivated.") if active else gettext("Account deactivated."))
    return redirect("users")


@for_roles(Role.ADMINISTRATOR)
@require_POST
def reset_password(request: StaffRequest, pk: int) -> HttpResponse:
    return _show_link(request, get_object_or_404(User, pk=pk), passwords.issue_link(request.user, pk))


@for_roles(Role.ADMINISTRATOR)
@require_POST
def remove_totp(request: StaffRequest, pk: int) -> HttpResponse:
    passwords.remove_totp(request.user, pk)
    messages.success(request, gettext("Two-step verification is off for this account."))
    return redirect("user", pk)


def _show_link(request: StaffRequest, person: User, link: str) -> HttpResponse:
    context = {"person": person, "link": link, "mailed": passwords.mail_link(person, link)}
    return render(request, "users/link.html", context)


urlpatterns = [
    path("usuarios/", list_users, name="users"),
    path("usuarios/novo/", add_user, name="user_add"),
    path("usuarios/<int:pk>/", edit_user, name="user"),
    path("usuarios/<int:pk>/desativar/", set_active, {"active": False}, name="user_deactivate"),
    path("usuarios/<int:pk>/reativar/", set_active, {"active": True}, name="user_reactivate"),
    path("usuarios/<int:pk>/senha/", reset_password, name="user_reset_password"),
    path("usuarios/<int:pk>/duas-etapas/", remove_totp, name="user_remove_totp"),
]
