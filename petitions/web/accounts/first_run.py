"""Creating the first account."""

from allauth.account.adapter import get_adapter
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import BaseUserCreationForm
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _

from petitions.accounts import first_run
from petitions.office.models import User
from petitions.web.accounts.forms import ROLE_FIELDS, ROLE_HELP
from petitions.web.forms import posted


class FirstUserForm(BaseUserCreationForm):
    class Meta:
        model = User
        fields = ["name", "username", "email", *ROLE_FIELDS]
        labels = {"email": _("E-mail (optional)")}
        help_texts = ROLE_HELP


@login_not_required
def create_first_user(request: HttpRequest, key: str) -> HttpResponse:
    if not first_run.is_pending():
        return redirect("account_login")
    if not first_run.is_key(key):
        raise Http404
    form = FirstUserForm(posted(request), initial=dict.fromkeys(ROLE_FIELDS, True))
    form.fields["is_administrator"].disabled = True
    if not form.is_valid():
        return render(request, "account/first_run.html", {"form": form})
    fields = {name: form.cleaned_data[name] for name in FirstUserForm.Meta.fields}
    user = first_run.create_first_user(password=form.cleaned_data["password1"], **fields)
    get_adapter(request).login(request, user)
    return redirect("home")
