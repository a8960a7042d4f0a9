import json
import subprocess
import sys

import pytest

from classifier.cli import main
from tests.classifier import samples


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TRIAGEM_ENCODER", "none")
    for name, examples in (("train", samples.examples(20)), ("test", samples.examples(3, seed=1))):
        rows = [{"id": f"r{n}", "text": e.text, "label": e.label} for n, e in enumerate(examples)]
        lines = "\r\n".join(json.dumps(row, ensure_ascii=False) for row in [*rows, {"text": None}])
        (tmp_path / name).write_text(lines, encoding="utf-8-sig")
    return tmp_path


@pytest.fixture
def run(capsys):
    def run(command, status=0):
        assert main(command.split()) == status
        return capsys.readouterr()

    return run


def test_train_predict_and_evaluate(run):
    trained = run("train train --out model")
    assert list(json.loads(trained.out)["members"]) == ["linear", "lstm", "mfmi"] and "lstm" in trained.err

    rows = [json.loads(line) for line in run("predict model test --explain").out.splitlines()]
    assert [row["id"] for row in rows] == [*(f"r{n}" for n in range(9)), 10]
    assert (rows[0]["abstain"], rows[-1]["abstain"]) == (False, True)
    assert set(rows[0]["suggestions"][0]["keywords"][0]) == {"start", "end", "weight"}

    metrics = json.loads(run("evaluate model test").out)
    assert (metrics["accuracy"], metrics["abstained_on_unlabelled"]) == (1, 1)
    assert metrics["keywords"]["drop"] > metrics["keywords"]["random_drop"]


def test_compare_prints_tables_and_ablations_and_draws_a_picture(run, folder):
    tables = run("compare train test --models svm mfmi encoder --vectors cbow").out
    rows = {cells[1].strip(): cells[2:] for line in tables.splitlines() if len(cells := line.split("|")) > 2}

    assert float(rows["svm, tfidf-large"][0]) == 100
    assert {"svm, vectors", "mfmi, no fine-grained features", "mfmi, plain cross-entropy"} <= rows.keys()
    assert "Not run: The encoder model needs" in tables
    assert (folder / "confusion.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("content", "command", "message"),
    [
        (b"", "train absent --out model", "Cannot read absent"),
        (b'{"text": "a", "label": "x"}\n{"text', "train bad --out model", "line 2"),
        (b'{"text": 3}', "predict model bad", '"text" is a string'),
        (b'{"text": "a"}', "train bad --out model", 'no row with a "label"'),
        (b'{"text": "sa\xfade"}', "train bad --out model", "not UTF-8"),
        (b"label,urgent\nhealth,maybe", "train train --out model --attributes bad", "yes, no or nothing"),
        (b"", "train train --out model --attributes cail", "no row for any"),
        (b"", "train train --out .", "not a model"),
        (b"", "predict absent test", "not a model"),
        (b"", "compare train test --models bert", "Unknown model"),
    ],
)
def test_bad_input_ends_with_a_message(run, folder, content, command, message):
    (folder / "bad").write_bytes(content)
    result = run(command, status=1)

    assert message in result.err and not result.out


def test_the_light_modules_load_neither_torch_nor_spacy(pytestconfig):
    modules = ["data", "errors", "files", "starter", "encoder", "evaluation", "text.masking", "cli"]
    imports = ", ".join(f"classifier.{module}" for module in modules)
    code = f"import sys, {imports}; print({{'torch', 'spacy'}} & {{*sys.modules}})"
    result = subprocess.run(
        [sys.executable, "-c", code], cwd=pytestconfig.rootpath, capture_output=True, text=True
    )

    assert result.stdout == "set()\n"
