from datetime import timedelta

import pytest
import time_machine
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from petitions.imports import undoing
from petitions.learning import promotion, runs
from petitions.learning.models import Report, Run, Schedule
from petitions.learning.runs import scheduling
from petitions.learning.tasks import delete_old_models
from petitions.lib.errors import Refusal
from petitions.office import audit
from petitions.office.actors import OPERATOR
from petitions.privacy import erasure
from petitions.suggestions.models import ModelVersion, Serving


@pytest.fixture
def add_version(administrator):
    """Store a version with a file of its own and one that all share, and put it live."""

    def add(name, *trained_on):
        for digest in (name, "shared"):
            if not default_storage.exists(f"models/{digest}"):
                default_storage.save(f"models/{digest}", ContentFile(b"weights"))
        version = ModelVersion.objects.create(files={"vocabulary": name, "encoder": "shared"})
        ids = Report.pack(petition.pk for petition in trained_on)
        Report.objects.create(version=version, previous=Serving.get().version, packed_ids=ids)
        promotion.make_live(administrator, version)
        return version

    return add


def kept_after(days, names="abc"):
    with time_machine.travel(timezone.now() + timedelta(days=days)):
        delete_old_models()
    return "".join(name for name in names if default_storage.exists(f"models/{name}"))


def test_only_an_erasure_deletes_a_models_files(add_version, make_petition, administrator, client_for):
    petition, first = make_petition(), add_version("a")
    assert kept_after(1000) == "a"
    audit.record(OPERATOR, erasure.REDACTED, petition.pk)
    second, third = add_version("b"), add_version("c")
    assert kept_after(1000) == "bc"
    assert default_storage.exists("models/shared")

    page = client_for(administrator).get(f"/modelos/{first.pk}/").text
    assert "foram apagados" in page and "/usar/" not in page
    with pytest.raises(Refusal, match="apagados"):
        promotion.make_live(administrator, first)
    promotion.roll_back(administrator, third.pk)
    assert (Serving.get().version, promotion.predecessor(Serving.get())) == (second, None)


@pytest.mark.parametrize("action", [erasure.REDACTED, erasure.COVERED])
def test_an_erasure_has_the_live_model_replaced_and_then_deleted(
    add_version, make_petition, administrator, client_for, action
):
    petition = make_petition()
    add_version("a"), add_version("b")
    Schedule.objects.create(pk=1, least_changes=1000)
    audit.record(OPERATOR, action, petition.pk)
    assert kept_after(8) == "b"
    assert "pode conservar palavras" in client_for(administrator).get("/").text
    with time_machine.travel(timezone.now() + timedelta(days=8)):
        assert scheduling.next_kind() == Run.Kind.TRAINING

    add_version("c")
    assert (kept_after(6), kept_after(8)) == ("bc", "c")
    assert "pode conservar palavras" not in client_for(administrator).get("/").text


def test_an_undone_import_costs_only_the_models_that_learned_from_it(add_version, load_history):
    kept, removed = load_history([("um", "HEA"), ("dois", "HEA")])
    add_version("a", kept, removed), add_version("b", kept), add_version("c", kept)
    audit.record(OPERATOR, undoing.UNDONE)
    removed.delete()
    assert kept_after(8) == "bc"


def test_files_left_by_a_failed_run_go_once_no_run_is_storing_them(office):
    run = runs.start(OPERATOR)
    default_storage.save("models/a", ContentFile(b"weights"))
    assert kept_after(0) == "a"
    runs.end(run, Run.State.FAILED)
    assert kept_after(0) == ""
