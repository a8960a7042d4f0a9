import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from classifier import starter
from classifier.errors import ClassifierError
from petitions.intake import attachments
from petitions.intake.amendment import amend
from petitions.intake.reading import read_attachments
from petitions.office.models import Area
from petitions.records.models import Reason
from petitions.screening import urgency
from petitions.screening.tasks import screen_petitions
from petitions.storage.models import FileChunk
from petitions.suggestions import predicting, scoring, tasks, versions
from petitions.suggestions.models import ModelVersion, Serving, Suggestion
from petitions.suggestions.serving import serve


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    from classifier.training import train

    examples = [example for example in starter.examples() if example.label in ("HEA", "EDU", "ENV")][::4]
    train(examples, model="linear").save(folder := tmp_path_factory.mktemp("saved") / "model")
    return folder


@pytest.fixture
def version(office, saved, settings, tmp_path):
    settings.TRIAGEM_HOME = tmp_path
    version = ModelVersion.objects.create(files=versions.store_files(saved))
    serve(version)
    return version


def read(petition):
    screen_petitions()
    tasks.score_waiting_petitions()
    petition.refresh_from_db()
    return petition


def test_a_petition_is_scored_once_with_keywords(version, make_petition):
    petition = read(read(make_petition()))
    best = Suggestion.objects.get().best
    assert petition.screened and petition.suggested_area_id == best["label"] == "HEA"
    assert "posto" in [petition.text[word["start"] : word["end"]] for word in best["keywords"]]


HEALTH = "O posto de saúde está sem remédio e o hospital não marca a cirurgia pelo SUS."
SCHOOL = "A escola está sem professor e os alunos ficam sem aula e sem merenda."


@pytest.mark.parametrize(("account", "area"), [("Vide anexo.", "EDU"), (f"{HEALTH} {HEALTH}", "HEA")])
def test_only_an_account_that_says_little_is_scored_by_its_files(version, make_petition, clerk, account, area):
    petition = read(make_petition(account))
    attachments.attach(clerk, petition.pk, [ContentFile(f"{SCHOOL} {SCHOOL} {SCHOOL}".encode(), "carta.txt")])
    read_attachments()
    assert read(petition).suggested_area_id == area
    assert all(word["end"] <= len(account) for word in scoring.latest(petition).best["keywords"])


def test_several_matters_are_noticed_with_their_passages(version, make_petition):
    text = f"{HEALTH} {SCHOOL}"
    parts = scoring.latest(read(make_petition(text))).prediction["parts"]
    found = [(part["label"], [text[start:end] for start, end in part["spans"]]) for part in parts]
    assert found == [("HEA", [HEALTH]), ("EDU", [SCHOOL])]


@pytest.mark.parametrize("rest", ["", "Ajudem.", "O médico do hospital não atende os pacientes."])
def test_one_matter_is_not_divided(version, make_petition, rest):
    assert "parts" not in scoring.latest(read(make_petition(f"{HEALTH} {rest}"))).prediction


def test_a_retired_area_makes_no_part(version, make_petition):
    Area.objects.filter(pk="EDU").update(retired=True)
    assert "parts" not in scoring.latest(read(make_petition(f"{HEALTH} {SCHOOL}"))).prediction


def test_without_a_model_it_is_screened_now_and_scored_later(version, make_petition):
    serve(None)
    petition = read(make_petition())
    assert petition.screened and not petition.scored
    serve(version)
    tasks.score_waiting_petitions()
    assert scoring.latest(petition)


def test_a_blind_petition_is_scored_but_shows_nothing(version, make_petition, prosecutor):
    petition = read(make_petition("A escola está sem professor.", blind=True))
    assert scoring.latest(petition) and not petition.suggested_area and not scoring.may_show(prosecutor, petition)


def test_a_blind_petition_that_turns_urgent_gets_its_suggested_area(version, make_petition, clerk):
    petition = read(make_petition("A escola está sem professor.", blind=True))
    urgency.raise_urgency(clerk, petition.pk)
    assert (read(petition).blind, petition.suggested_area_id) == (False, "EDU")


def test_nothing_is_shown_while_suggestions_are_off(version, make_petition, prosecutor):
    petition = read(make_petition())
    serve(version, enabled=False)
    petition.refresh_from_db()
    assert not scoring.may_show(prosecutor, petition) and petition.suggested_area is None


def test_an_edit_made_while_scoring_is_not_given_the_old_texts_answer(version, make_petition, clerk):
    petition = make_petition()
    amend(clerk, petition.pk, 0, text="A escola está sem professor.")
    scoring.score([petition], explain=False)
    assert not Suggestion.objects.exists()
    assert read(petition).suggested_area_id == "EDU"


def test_a_retired_area_is_never_suggested(version):
    Area.objects.filter(pk="HEA").update(retired=True)
    (prediction,) = predicting.predict(Serving.get(), ["Falta remédio no posto."], explain=False)
    assert {suggestion["label"] for suggestion in prediction["suggestions"]} == {"EDU", "ENV"}


def test_the_risk_model_does_not_overrule_a_person(version, make_petition):
    threat = "Meu ex-marido está na porta de casa com uma faca e disse que de hoje eu não passo."
    raised, lowered = (make_petition(threat, screened=False) for _ in range(2))
    raised.change(urgent=False, urgent_reason="")
    lowered.change(urgent=False, urgent_reason=Reason.PHRASE)
    assert read(raised).urgent and not read(lowered).urgent


def test_a_damaged_local_copy_is_replaced_and_a_damaged_stored_one_refused(version, tmp_path):
    versions.load(version)
    name, digest = next(iter(version.files.items()))
    local = tmp_path / "models" / str(version) / name
    local.write_bytes(b"?")
    assert versions.load(version).labels == ["EDU", "ENV", "HEA"]

    local.unlink()
    FileChunk.objects.filter(name=f"models/{digest}").update(data=b"?")
    with pytest.raises(ClassifierError, match="damaged"):
        versions.load(version)
    default_storage.delete(f"models/{digest}")
    with pytest.raises(ClassifierError, match="missing"):
        versions.load(version)


def test_only_the_live_version_is_kept_on_disk(version, tmp_path):
    versions.load(version)
    serve(newer := ModelVersion.objects.create(files=version.files))
    versions.load(newer)
    assert [folder.name for folder in (tmp_path / "models").iterdir()] == [str(newer)]


def test_a_text_that_breaks_the_model_does_not_hold_up_the_others(version, make_petition, monkeypatch):
    broken, behind = make_petition(text="Quebra o modelo."), make_petition()

    def predict(serving, texts, **options):
        assert broken.text not in texts, "cannot read it"
        return predicting.predict(serving, texts, **options)

    monkeypatch.setattr(scoring, "predict", predict)
    with pytest.raises(AssertionError, match="cannot read it"):
        tasks.score_waiting_petitions()

    assert Suggestion.objects.get().petition == behind
