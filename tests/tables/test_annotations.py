"""What Label Studio and doccano export."""

import json

import pytest

from petitions.records.models import Petition
from tests.tables.samples import cells, column, delimited, read, task, zipped


def test_label_studio_gives_only_what_people_chose():
    def chose(label, **more):
        return {"result": [{"type": "choices", "from_name": "tipo", "value": {"choices": [label]}}], **more}

    annotations = [
        [chose("Saúde"), chose("Saúde")],
        [chose("Saúde", was_cancelled=True)],
        [chose("Saúde"), chose("Família")],
        [chose("Saúde"), chose("Família", ground_truth=True)],
    ]
    tasks = [
        {"id": 9, "data": {"text": "x"}, "annotations": a, "predictions": [chose("Cível")]} for a in annotations
    ]
    table = read(json.dumps(tasks))
    assert column(table, "area") == ["Saúde", "", "", "Família"]
    assert table.notes == ["Linhas sem área porque os anotadores discordam: 1."]
    assert "external_id" not in table.mapping


@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_doccano_gives_each_text_once_with_its_label(format):
    def member(*labels):
        rows = [{"id": str(n), "text": f"Relato {n}.", "label": label} for n, label in enumerate(labels)]
        if format == "jsonl":
            return "\n".join(json.dumps(row | {"label": row["label"].split()}) for row in rows)
        return delimited([rows[0].keys(), *(row.values() for row in rows)], ",")

    members = {"admin": member("", "", ""), "ana": member("HEA", "EDU", "HEA"), "rui": member("HEA", "", "FAM")}
    table = read(zipped(**{f"{name}_{format}": content for name, content in members.items()}))
    assert cells(table) == [["0", "Relato 0.", "HEA"], ["1", "Relato 1.", "EDU"], ["2", "Relato 2.", ""]]
    assert column(read(zipped(**{f"all_{format}": members["ana"]})), "area") == ["HEA", "EDU", "HEA"]


@pytest.mark.once
def test_label_studio_gives_the_same_petitions_in_each_format(run_import):
    health, elderly = {"taxonomy": [["Saúde", "Medicamentos"]]}, {"taxonomy": [["Idoso"]]}
    tasks = [task("Falta insulina. ", {"label": health}), task("Idoso só.", {"label": health}, {"label": elderly})]
    run_import(json.dumps(tasks))
    stored = [("Falta insulina. ", "HEA"), ("Idoso só.", None)]
    assert list(Petition.objects.order_by("pk").values_list("text", "area")) == stored

    header = ["annotation_id", "annotator", "created_at", "id", "label", "text"]
    answers = [("7", health, stored[0][0]), ("8", health, stored[1][0]), ("8", elderly, stored[1][0])]
    rows = [["1", "1", "2026-02-03T10:00:00Z", id, json.dumps([label]), text] for id, label, text in answers]
    for content in (delimited([header, *rows], ","), [dict(zip(header, row, strict=True)) for row in rows]):
        batch = run_import(content)
        assert (batch.total, batch.repeated) == (2, 2)
    assert column(read(delimited([header, *rows], ",")), "area") == ["Saúde > Medicamentos", ""]


def test_an_answer_to_another_question_is_not_the_area():
    tasks = [task("Um", {"area": {"choices": ["Saúde"]}}), task("Dois", {"clareza": {"choices": ["Família"]}})]
    assert column(read(json.dumps(tasks)), "area") == ["Saúde", ""]
    assert read(json.dumps([task("Um", {"urgente": {"choices": ["Sim"]}})])).mapping.keys() == {"text", "urgent"}
