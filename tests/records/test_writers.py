"""Once a petition is stored, each of its columns is written by one module."""

import ast
import re
from collections import defaultdict
from pathlib import Path

import pytest
from django.apps import apps

import petitions
from petitions.intake.amendment import EDITABLE
from petitions.records.models import Petition

WRITERS = {
    "records/states.py": "state revision",
    "records/deadlines.py": "due extended",
    "records/passages.py": "covered",
    "records/matter.py": "matter",  # and `Petition.change`, with a new text
    "records/secrecy.py": "secret secret_reason",
    "screening/alerts.py": "escalate_at",
    "screening/risk.py": "screened",
    "screening/urgency.py": "urgent urgent_reason urgent_phrase urgent_passage",
    "suggestions/scoring.py": "scored suggested_area",
    "intake/amendment.py": "text channel municipality comarca clerk_area external_id priorities priority "
    "identity name cpf contact unsafe_to_contact received",
    "routing/forwarding.py": "unit destination returns acknowledged_at",
    "review/claims.py": "claimed_by claimed_until",
    "review/labelling.py": "area source secondary_areas outcome blind validated_at",
    "privacy/erasure.py": "redacted",
    "imports/undoing.py": "batch",
    "api/feed.py": "feed_position feed_updated",
}
NEVER_CHANGED = "id created registered_by lot key imported_area imported_reviewed"
TIMESTAMP = "updated"  # every writer sets it
EXCEPTIONS = {
    # A move ends the claim in the same UPDATE, whoever makes it. Most movers come before `review`.
    "records/states.py": "claimed_by claimed_until",
    # An urgent petition is shown at once with its suggestion. `screening` comes before both writers.
    "screening/urgency.py": "blind scored",
    # A correction keeps the earlier value, and an erasure must not.
    "privacy/erasure.py": "text municipality external_id priorities priority name cpf contact",
}
# What a `**mapping` can hold. The source alone does not say.
MAPPINGS = {
    "records/states.py": "",  # its callers' keywords, which count as theirs
    "intake/amendment.py": " ".join([*EDITABLE, "received"]),
    "privacy/erasure.py": "text municipality external_id priorities name cpf contact",
    "api/feed.py": "feed_updated",
}
# Where a whole petition is saved.
SAVES = {"intake/registration.py"}

COLUMNS = {name: field.name for field in Petition._meta.concrete_fields for name in (field.name, field.attname)}
OTHER_MODELS = {model.__name__ for model in apps.get_models()} - {"Petition"}


def origin(node, assigned):
    """The name at the start of a chain such as `Rule.objects.filter()`, followed back through variables."""
    while isinstance(node, ast.Attribute | ast.Call):
        node = node.value if isinstance(node, ast.Attribute) else node.func
    name = getattr(node, "id", "")
    return origin(assigned.pop(name), assigned) if name in assigned else name


def written_in(source):
    """The columns that a module writes, with "**" for a mapping and "save" for a whole row or raw SQL."""
    nodes = list(ast.walk(ast.parse(source)))
    assigned = {ast.unparse(node.targets[0]): node.value for node in nodes if isinstance(node, ast.Assign)}
    written = {"save"} if "UPDATE intake_petition" in source else set()
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        receiver, _, method = ast.unparse(call.func).rpartition(".")
        keywords = {keyword.arg or "**" for keyword in call.keywords}
        if method in ("save", "bulk_update") and "petition" in re.sub(r"\(.*\)", "", receiver).lower():
            written.add("save")
        elif method in ("change", "move", "unclaim", "revise", "update") and receiver != "staff":
            is_other_model = method == "update" and origin(call.func, dict(assigned)) in OTHER_MODELS
            if not is_other_model and keywords <= {*COLUMNS, "**"}:
                written |= {COLUMNS.get(keyword, keyword) for keyword in keywords}
    return written - {TIMESTAMP}


def test_every_column_is_in_the_table_once():
    listed = " ".join([*WRITERS.values(), NEVER_CHANGED, TIMESTAMP]).split()
    assert sorted(listed) == sorted(set(COLUMNS.values()))


def test_no_other_module_writes_a_column():
    expected = defaultdict(set, {module: {"save"} for module in SAVES})
    for module, columns in [*WRITERS.items(), *EXCEPTIONS.items()]:
        expected[module].update(columns.split())

    root, found = Path(petitions.__file__).parent, {}
    for path in root.rglob("*.py"):
        # Migrations rewrite stored rows, and the demonstration moves every timestamp into the past.
        module = path.relative_to(root).as_posix()
        if "migrations" in path.parts or module == "demo/loading.py":
            continue
        if written := written_in(path.read_text()):
            found[module] = written - {"**"} | set(MAPPINGS[module].split()) if module in MAPPINGS else written
    assert found == expected


@pytest.mark.parametrize(
    ("source", "written"),
    [
        ("petition.change(area_id=code)", {"area"}),
        ("states.move(petition, State.WAITING, returns=1)", {"returns"}),
        ("rows = Petition.objects.open()\nrows.filter(pk=1).update(urgent=True, **more)", {"urgent", "**"}),
        ("record.petition.save()", {"save"}),
        ("Reservation(petition=petition).save()", set()),
        ("rows = Rule.objects.all()\nrows.update(area=area)", set()),
    ],
)
def test_the_source_is_read_for_each_way_of_writing(source, written):
    assert written_in(source) == written
