"""Loading a list from a spreadsheet, and the spreadsheet to start from."""

from io import BytesIO

from django import forms
from django.http import FileResponse, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from petitions.administration.rosters import RegionSheet, RosterSheet
from petitions.administration.spreadsheets import BadRows, MunicipalitySheet, RuleSheet, Sheet, UnitSheet
from petitions.lib.errors import Refusal
from petitions.tables.writing import write_xlsx
from petitions.web.forms import posted
from petitions.web.permissions import StaffRequest
from petitions.web.shortcuts import success

PROBLEMS_SHOWN = 100
# By the name of the list's page.
SHEETS: dict[str, type[Sheet]] = {
    "units": UnitSheet,
    "municipalities": MunicipalitySheet,
    "rules": RuleSheet,
    "regions": RegionSheet,
    "roster": RosterSheet,
}


class UploadForm(forms.Form):
    file = forms.FileField(label=_("Spreadsheet"), help_text=_("Excel, LibreOffice or CSV."))


def load(request: StaffRequest, kind: str) -> HttpResponse:
    sheet = SHEETS[kind](request.user)
    form, problems = UploadForm(posted(request), request.FILES or None), []
    if form.is_valid():
        try:
            count, notes = sheet.load(form.cleaned_data["file"])
        except Refusal as refusal:
            form.add_error(None, str(refusal))
            problems = refusal.problems if isinstance(refusal, BadRows) else []
        else:
            loaded = ngettext("%(count)s row loaded.", "%(count)s rows loaded.", count) % {"count": count}
            return success(request, " ".join([loaded, *notes]), kind)
    context = {
        "form": form,
        "kind": kind,
        "title": sheet.title,
        "problems": problems[:PROBLEMS_SHOWN],
        "more": len(problems[PROBLEMS_SHOWN:]),
    }
    return render(request, "administration/sheet.html", context)


def download(request: StaffRequest, kind: str) -> FileResponse:
    sheet = SHEETS[kind](request.user)
    file = BytesIO(b"".join(write_xlsx([spellings[0] for spellings in sheet.columns.values()], sheet.rows())))
    return FileResponse(file, as_attachment=True, filename=f"{sheet.filename}.xlsx")
