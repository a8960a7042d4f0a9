"""The administration of accounts."""

from allauth.mfa.utils import is_mfa_enabled
from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from petitions.accounts import lockout, passwords, staff
from petitions.api import tokens
from petitions.ml.text import fold
from petitions.office.models import Role, User
from petitions.office.models.ordering import Folded
from petitions.web.accounts.forms import UserForm
from petitions.web.forms import posted, refusal_on, search_text
from petitions.web.permissions import StaffRequest, roles_required

PAGE_SIZE = 50


@roles_required(Role.ADMINISTRATOR)
def list_users(request: StaffRequest) -> HttpResponse:
    query = search_text(request)
    found = User.objects.alias(folded_name=Folded("name"), folded_username=Folded("username"))
    for word in fold(query).split():
        found = found.filter(Q(folded_name__contains=word) | Q(folded_username__contains=word))
    found = found.annotate(is_local=Exists(passwords.local_people().filter(pk=OuterRef("pk"))))
    pages = Paginator(found.order_by("-is_active", "folded_name", "pk").prefetch_related("units"), PAGE_SIZE)
    page = pages.get_page(request.GET.get("page"))
    context = {"page": page, "locked": lockout.locked(page), "query": query, "today": timezone.localdate()}
    return render(request, "users/list.html", context)


@roles_required(Role.ADMINISTRATOR)
def add_user(request: StaffRequest) -> HttpResponse:
    form = UserForm(posted(request), initial={"is_system": "system" in request.GET})
    if form.is_valid():
        with refusal_on(form):
            person = staff.create(request.user, **form.cleaned_data)
            if not person.is_system:
                return _show_link(request, person, passwords.link_for(person))
            messages.success(request, _("Account created. Now give it a token."))
            return redirect("api_tokens")
    return render(request, "users/form.html", {"form": form})


@roles_required(Role.ADMINISTRATOR)
def edit_user(request: StaffRequest, pk: int) -> HttpResponse:
    form = UserForm(posted(request), instance=get_object_or_404(User, pk=pk))
    if form.is_valid():
        with refusal_on(form):
            staff.change(request.user, pk, **form.cleaned_data)
            messages.success(request, _("Account saved."))
            return redirect("home" if pk == request.user.pk and not form.instance.is_administrator else "users")
    person = User.objects.get(pk=pk)
    context = {
        "form": form,
        "person": person,
        "can_reset": person != request.user and passwords.local_people().filter(pk=pk).exists(),
        "password_version": passwords.version_of(person),
        "locked": lockout.locked([person]),
        "has_totp": is_mfa_enabled(person),
    }
    return render(request, "users/form.html", context)


@roles_required(Role.ADMINISTRATOR)
@require_POST
def set_active(request: StaffRequest, pk: int, active: bool) -> HttpResponse:
    get_object_or_404(User, pk=pk)
    with transaction.atomic():
        # Also on reactivating, for an account that was deactivated with its tokens still valid.
        if staff.set_active(request.user, pk, active):
            tokens.revoke_all(request.user, pk)
    messages.success(request, _("Account reactivated.") if active else _("Account deactivated."))
    return redirect("users")


@roles_required(Role.ADMINISTRATOR)
@require_POST
def reset_password(request: StaffRequest, pk: int) -> HttpResponse:
    person = get_object_or_404(User, pk=pk)
    link = passwords.issue_link(request.user, pk, version=request.POST.get("password_version", ""))
    return _show_link(request, person, link)


@roles_required(Role.ADMINISTRATOR)
@require_POST
def remove_totp(request: StaffRequest, pk: int) -> HttpResponse:
    passwords.remove_totp(request.user, pk)
    messages.success(request, _("Two-step verification is off for this account."))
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
