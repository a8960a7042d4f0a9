import logging
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.utils import timezone

from petitions.imports.models import Import
from petitions.intake.registration import Registrar
from petitions.learning.models import Report, Run
from petitions.office.models import Municipality, Role, Shift, Unit
from petitions.privacy.models import DataRequest, RequestedRecord
from petitions.records import search
from petitions.records.models import Attachment, Channel, Petition
from petitions.routing.models import Rule
from petitions.suggestions.models import ModelVersion, Serving
from tests.conftest import ACCOUNT, pass_screening
from tests.everywhere.site import KEY


@pytest.fixture(autouse=True)
def quiet_refusals(caplog):
    """These tests are refused thousands of times, and Django logs each with a traceback."""
    caplog.set_level(logging.ERROR, "django.request")


@pytest.fixture
def plant(furnished, give_suggestion, unit, clerk, prosecutor):
    """Register the petition that routes point at, with an attachment and a request about it."""

    def plant_(text=ACCOUNT, *, filename="laudo.pdf", blind=False, screened=True, **fields):
        petition = Petition(pk=KEY, text=text, channel=Channel.PHONE, unit=unit, registered_by=clerk, **fields)
        Registrar().complete(petition)
        petition.blind = blind
        petition.save()
        if screened:
            pass_screening(petition)
        search.index([petition])
        give_suggestion(petition)
        content = ContentFile(petition.text.encode(), name=filename)
        Attachment.objects.create(
            pk=KEY, petition=petition, uploaded_by=prosecutor, filename=filename, file=content
        )
        RequestedRecord.objects.create(pk=KEY, request_id=KEY, petition=petition, own=True)
        return petition

    return plant_


@pytest.fixture
def furnished(make_user, prosecutor, administrator):
    """Something for every route to point at, but for the petition."""
    now = timezone.now()
    make_user(Role.CLERK, pk=KEY)
    Unit.objects.create(pk=KEY, name="Procon", outside=True)
    Municipality.objects.create(pk=KEY, name="Lapa", comarca="Lapa")
    Rule.objects.create(pk=KEY, area_id="CON", unit_id=KEY)
    Shift.objects.create(pk=KEY, user=prosecutor, starts=now, ends=now + timedelta(days=1))
    DataRequest.objects.create(pk=KEY, name="Ana Prado", reason="Pediu cópia.", filed_by=prosecutor)
    Import.objects.create(pk=KEY, user=administrator, filename="2025.csv", state=Import.State.DONE)
    version = ModelVersion.objects.create(pk=KEY, is_starter=True)
    Serving.objects.get_or_create(pk=1, defaults={"version": version})
    Report.objects.create(version=version)
    Run.objects.create(pk=KEY, kind=Run.Kind.TRAINING, state=Run.State.DONE, active=False, version=version)
