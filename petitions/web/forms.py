"""Every form and field is drawn by the same two templates."""

from django import forms
from django.forms.renderers import TemplatesSetting
from django.http import QueryDict

from petitions.office.errors import Refusal


class Renderer(TemplatesSetting):
    form_template_name = "components/form.html"
    field_template_name = "components/field.html"


def cleaned(form_class: type[forms.BaseForm], data: QueryDict) -> dict:
    """The values of a form too small to have a page of its own. A mistake in it is a refusal."""
    form = form_class(data)
    if not form.is_valid():
        raise Refusal(" ".join(str(error) for errors in form.errors.values() for error in errors))
    return form.cleaned_data
