import pytest
import schemathesis
from django.core.handlers.wsgi import WSGIHandler
from django.core.management import call_command
from hypothesis import HealthCheck, given, settings, strategies
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from petitions.office.models import Role
from tests.browser import violations

EXAMPLES = 10  # for each operation and mode


def test_the_description_is_valid_openapi(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", file=tmp_path / "schema.yaml")


@pytest.mark.django_db(transaction=True)
@pytest.mark.slow
def test_schemathesis_finds_no_server_error_and_no_undescribed_answer(api_for, make_petition, give_suggestion):
    api = api_for(*Role)
    version = give_suggestion(petition := make_petition()).version
    run = api.post("runs/").json()
    real_ids = {"petitions": petition.pk, "models": version.pk, "runs": run["id"]}
    schema = schemathesis.openapi.from_wsgi("/api/v1/schema/", WSGIHandler())
    schema.config.generation.update(with_security_parameters=False)
    statuses = set()

    def fuzz(operation, mode):
        @settings(max_examples=EXAMPLES, suppress_health_check=list(HealthCheck))
        @given(operation.as_strategy(generation_mode=mode), strategies.booleans())
        def check(case, use_real_id):
            if use_real_id and case.path_parameters:
                case.path_parameters["id"] = real_ids[operation.path.split("/")[3]]
            response = case.call(headers={"Authorization": f"Bearer {api.secret}"})
            statuses.add(response.status_code)
            # 503 is described for suggestions alone, which have no worker here. 500 is described nowhere.
            checks = [status_code_conformance, content_type_conformance, response_schema_conformance]
            case.validate_response(response, checks=checks)

        check()

    for described in schema.get_all_operations():
        operation = described.ok()
        fuzz(operation, schemathesis.GenerationMode.POSITIVE)
        if operation.body or operation.query:
            fuzz(operation, schemathesis.GenerationMode.NEGATIVE)

    assert {200, 201, 400, 404, 409, 422} <= statuses and not {401, 403, 429} & statuses


def test_the_reference_works_with_nothing_from_outside(live_server, open_page):
    page, requested = open_page(live_server.url), []
    page.on("request", lambda request: requested.append(request.url))

    page.goto("/api/v1/docs/")
    page.get_by_text("/api/v1/units/").click()
    page.get_by_text("Try it out").wait_for()

    assert all(url.startswith(live_server.url) for url in requested)
    assert violations(page) == []
