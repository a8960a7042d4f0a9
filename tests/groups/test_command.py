import json
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from petitions.cli.management.commands import triage
from petitions.groups import candidates
from tests.groups.conftest import OUTAGE


@pytest.fixture
def related(office, tmp_path, monkeypatch, capfd):
    """Run the command on these rows, without the model of areas, which plays no part in the ranking."""
    monkeypatch.setattr(triage, "ensure_model", lambda log: None)
    monkeypatch.setattr(triage, "predict", lambda serving, texts, explain: [{} for _ in texts])

    def run(rows):
        (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
        call_command("triage", tmp_path / "rows.jsonl", "--related")
        return [json.loads(line) for line in capfd.readouterr().out.splitlines()]

    return run


def test_the_command_and_the_queue_rank_alike(related, report, prosecutor):
    towns, now = ["Colombo", "Guarapuava", "", "Colombo"] * 3, timezone.now()
    petitions = [
        report(OUTAGE[n], town, received=now - timedelta(days=24 - 2 * n)) for n, town in enumerate(towns)
    ]
    lines = related(
        [
            {"id": p.pk, "text": p.text, "municipality": p.municipality, "received": str(p.received)}
            for p in petitions
        ]
    )
    shown = candidates.same_fact(prosecutor, petitions[-1])[:3]
    assert len(shown) == 3
    assert lines[-1]["related"] == [each.petition.pk for each in shown]
    assert lines[-1]["likely"] == [each.petition.pk for each in shown if each.is_likely]
    assert all(earlier < line["id"] for line in lines for earlier in line["related"])


def test_dates_are_read_as_an_import_reads_them_and_may_be_missing(related):
    dates = ["03/02/2025", "em breve", "02/03/2026", None, "3 de março de 2026"]
    lines = related([{"id": f"r{n}", "relato": OUTAGE[0], "data": day} for n, day in enumerate(dates)])
    assert (lines[0]["related"], lines[-1]["related"]) == ([], ["r2", "r1", "r3"])
