"""Widgets, and helpers that bind a form and show on it why a service refused."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib.auth.forms import SetPasswordMixin
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest, QueryDict
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from petitions.lib.errors import Refusal
from petitions.office.models import Municipality

gettext_noop("- Select an option -")  # Django's blank choice, which its own Portuguese catalogue lacks


class BoundField(forms.BoundField):
    """The libraries' sign-in and password forms get a one-line hint in place of their list of rules.

    They also lose their placeholders, which only repeat the labels, and start at their first field.
    """

    def __init__(self, form: forms.BaseForm, field: forms.Field, name: str) -> None:
        if isinstance(form, SetPasswordMixin) or type(form).__module__.startswith("allauth."):
            field.widget.attrs.pop("placeholder", None)
            field.widget.attrs["autofocus"] = name == next(iter(form.fields))
            if name.endswith("password1"):
                field.help_text = _("At least 10 characters. A few unrelated words make a good one.")
            elif name.endswith("password2"):
                field.label, field.help_text = _("Repeat the password"), ""
        super().__init__(form, field, name)


class Renderer(TemplatesSetting):
    bound_field_class = BoundField
    form_template_name = "components/form.html"
    field_template_name = "components/field.html"


class DateInput(forms.DateInput):
    """The browser's own date picker, which takes ISO dates whatever the language."""

    input_type = "date"

    def __init__(self) -> None:
        super().__init__(format="%Y-%m-%d")


class Datalist(forms.Select):
    """A text box that offers its choices, and takes any other text."""

    template_name = "components/datalist.html"
    use_required_attribute = forms.TextInput.use_required_attribute  # Select's would query the choices again


MUNICIPALITY_INPUT = Datalist(choices=lambda: Municipality.objects.values_list("name", "name"))  # type: ignore[arg-type]


class Checkboxes(forms.ModelMultipleChoiceField):
    widget = forms.CheckboxSelectMultiple

    def clean(self, value: Any) -> Any:
        try:
            return super().clean(value)
        except OverflowError:  # SQLite cannot look up an id past 64 bits
            raise forms.ValidationError(
                self.error_messages["invalid_choice"], params={"value": value[0]}
            ) from None


def textarea(rows: int) -> forms.Textarea:
    return forms.Textarea(attrs={"rows": rows})


def posted(request: HttpRequest) -> QueryDict | None:
    """Unlike `request.POST or None`, it binds a form that was sent with nothing in it."""
    return request.POST if request.method == "POST" else None


def search_text(request: HttpRequest, name: str = "q") -> str:
    """What was typed in a search box. Postgres cannot look up a null character."""
    return request.GET.get(name, "").replace("\x00", "").strip()[:200]


@contextmanager
def refusal_on(form: forms.BaseForm) -> Iterator[None]:
    """A refusal leaves the block and becomes the form's error, so that what was typed is kept."""
    try:
        yield
    except Refusal as refusal:
        form.add_error(None, str(refusal))


def cleaned(form_class: type[forms.BaseForm], data: QueryDict) -> dict:
    """The values of a form too small to have a page of its own. A mistake in it is a refusal."""
    form = form_class(data)
    if not form.is_valid():
        raise Refusal(" ".join(str(error) for errors in form.errors.values() for error in errors))
    return form.cleaned_data
