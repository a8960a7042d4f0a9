"""The administration of accounts."""

from allauth.mfa.utils import is_mfa_enabled
from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.utils.translation import gettext as _

from petitions.accounts import lockout, passwords, staff
from petitions.api import tokens
from petitions.ml.text import fold
from petitions.office.models import User
from petitions.office.models.ordering import Folded
from petitions.web.accounts.forms import UserForm
from petitions.web.forms import posted, refusal_on, search_text
from petitions.web.permissions import StaffRequest
from petitions.web.shortcuts import paginate, success

PAGE_SIZE = 50


def list_users(request: StaffRequest) -> HttpResponse:
    query = search_text(request)
    found = User.objects.alias(folded_name=Folded("name"), folded_username=Folded("username"))
    for word in fold(query).split():
        found = found.filter(Q(folded_name__contains=word) | Q(folded_username__contains=word))
    found = found.annotate(is_local=Exists(passwords.local_people().filter(pk=OuterRef("pk"))))
    page = paginate(
        request, found.order_by("-is_active", "folded_name", "pk").prefetch_related("units"), PAGE_SIZE
    )
    context = {"page": page, "locked": lockout.locked(page), "query": query, "today": timezone.localdate()}
    return render(request, "users/list.html", context)


def add_user(request: StaffRequest) -> HttpResponse:
    form = UserForm(posted(request), initial={"is_system": "system" in request.GET})
    if form.is_valid():
        with refusal_on(form):
            person = staff.create(request.user, **form.cleaned_data)
            if not person.is_system:
                return _show_link(request, person, passwords.link_for(person))
            return success(request, _("Account created. Now give it a token."), "api_tokens")
    return render(request, "users/form.html", {"form": form})


def edit_user(request: StaffRequest, pk: int) -> HttpResponse:
    form = UserForm(posted(request), instance=get_object_or_404(User, pk=pk))
    if form.is_valid():
        with refusal_on(form):
            staff.change(request.user, pk, **form.cleaned_data)
            stepped_down = pk == request.user.pk and not form.instance.is_administrator
            return success(request, _("Account saved."), "home" if stepped_down else "users")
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


def set_active(request: StaffRequest, pk: int, active: bool) -> HttpResponse:
    get_object_or_404(User, pk=pk)
    with transaction.atomic():
        # Also on reactivating, for an account that was deactivated with its tokens still valid.
        if staff.set_active(request.user, pk, active):
            tokens.revoke_all(request.user, pk)
    return success(request, _("Account reactivated.") if active else _("Account deactivated."), "users")


def reset_password(request: StaffRequest, pk: int) -> HttpResponse:
    person = get_object_or_404(User, pk=pk)
    link = passwords.issue_link(request.user, pk, version=request.POST.get("password_version", ""))
    return _show_link(request, person, link)


def remove_totp(request: StaffRequest, pk: int) -> HttpResponse:
    passwords.remove_totp(request.user, pk)
    return success(request, _("Two-step verification is off for this account."), "user", pk)


def _show_link(request: StaffRequest, person: User, link: str) -> HttpResponse:
    context = {"person": person, "link": link, "mailed": passwords.mail_link(person, link)}
    return render(request, "users/link.html", context)
