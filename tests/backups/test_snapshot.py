import io
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from petitions.backups.saving import save
from petitions.records.models import Petition


@pytest.mark.django_db(transaction=True)
def test_a_backup_is_one_moment_and_holds_no_writer_up(make_petition):
    make_petition()

    def register():
        make_petition()
        connection.close()

    file = io.BytesIO()
    with ThreadPoolExecutor(1) as someone:
        save(file, progress=lambda table: someone.submit(register).result(timeout=10))
    tables = json.loads(zipfile.ZipFile(file).read("manifest.json"))["tables"]
    assert [tables[label]["rows"] for label in ("intake.petition", "intake.searchentry")] == [1, 1]
    assert Petition.objects.count() > 3
