import io
import json

import pytest
from django.core.management import call_command

from petitions.exchange.models import Import


@pytest.fixture
def run_import(office, tmp_path):
    """Import bytes, a text or a list of JSON rows through the command. Returns the import."""

    def run(content, *options):
        if isinstance(content, list):
            content = "\n".join(map(json.dumps, content))
        path = tmp_path / "petitions"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        run.errors = io.StringIO()
        call_command("import_petitions", path, *options, stdout=io.StringIO(), stderr=run.errors)
        return Import.objects.first()

    return run


@pytest.fixture
def run_export(office, tmp_path):
    def run(format="jsonl", *options):
        call_command("export_petitions", "--format", format, "--output", tmp_path / "export", *options)
        return (tmp_path / "export").read_bytes()

    return run
