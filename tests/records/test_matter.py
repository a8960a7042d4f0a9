import pytest
from django.urls import reverse

from petitions.groups import fingerprints
from petitions.intake.amendment import amend
from petitions.office.models import AuditEntry
from petitions.records import history, matter, search
from petitions.records.models import Identity, Petition
from petitions.records.search import similarity
from petitions.suggestions import scoring
from petitions.suggestions.models import ModelVersion, Serving

LETTER = (
    "CONSELHO TUTELAR DE MARINGÁ\nRua das Flores, 100 - Centro - Telefone e plantão\nOfício nº 12/2026\n\n"
    "Senhor Promotor,\nCumprimentando-o cordialmente, encaminhamos a Vossa Excelência o relato abaixo, para "
    "conhecimento e adoção das providências cabíveis.\n\n{}\n\nSem mais para o momento, renovamos protestos de "
    "elevada estima e distinta consideração, e permanecemos à disposição para esclarecimentos.\nAtenciosamente,"
)
FORM = "Protocolo: 4412\nCanal: telefone\nAmeaça de morte: NÃO\nRelato do atendimento: {}\nAnexos: nenhum"
BRIDGE = "A ponte de madeira sobre o riacho caiu com a enchente, e as crianças do sítio faltam às aulas."
SICK = "O hospital cancelou a cirurgia e falta remédio."


def as_imported(petition):
    """Which is also how an earlier release left it."""
    Petition.objects.update(matter=None)
    petition.refresh_from_db()
    search.index([petition])


@pytest.mark.parametrize("text", [LETTER.format(SICK), f"Bom dia! {SICK}", SICK], ids=["letter", "hello", "bare"])
def test_a_list_shows_the_matter_before_and_after_a_worker_stores_it(make_petition, client_for, clerk, text):
    petition, client = make_petition(text), client_for(clerk)
    as_imported(petition)

    assert f'"excerpt">{SICK}</p>' in client.get(reverse("petitions")).text
    matter.find_missing()
    assert not Petition.objects.filter(matter__isnull=True).exists()
    assert f'"excerpt">{SICK}</p>' in client.get(reverse("home")).text
    assert Petition.objects.get().updated == petition.updated  # or the API's feed would send it again


def test_an_excerpt_keeps_an_identity_covered(make_petition):
    text = LETTER.format("O hospital cancelou a cirurgia de Odete Brandalise e falta remédio.")

    petition = make_petition(text, identity=Identity.WITHHELD, name="Odete Brandalise")

    assert petition.excerpt == f"O hospital cancelou a cirurgia de {'•' * 16} e falta remédio."
    assert not search.search(Petition.objects.all(), "Brandalise")


def test_a_correction_moves_the_matter_and_a_late_worker_leaves_it(make_petition, clerk):
    before = make_petition(LETTER.format(SICK))

    amend(clerk, before.pk, before.revision, text=FORM.format(BRIDGE))
    matter.store({before: before.matter_spans})

    assert Petition.objects.get().readable_matter == BRIDGE


@pytest.mark.parametrize(("read", "excerpt"), [(SICK, SICK), (None, f"{BRIDGE} {SICK}")])
def test_the_served_models_matter_is_taken_if_it_found_one(make_petition, monkeypatch, read, excerpt):
    petition = make_petition(LETTER.format(f"{BRIDGE} {SICK}"))
    earlier = petition.text.index(BRIDGE)
    matter.store({petition: [[earlier, earlier + len(BRIDGE)]]})  # as the model before this one cut it
    start = petition.text.index(read := read or petition.text)
    prediction = {"abstain": True, "suggestions": [], "matter": [[start, start + len(read)]]}
    monkeypatch.setattr(scoring, "predict", lambda *args, **options: [prediction])
    Serving(pk=1, version=ModelVersion.objects.create()).save()

    scoring.score([petition], explain=False)

    assert Petition.objects.get().excerpt == excerpt


def test_petitions_are_compared_by_their_matter_and_searched_by_everything(make_petition):
    bridge, sick = (make_petition(LETTER.format(text)) for text in (BRIDGE, SICK))
    flood = make_petition(FORM.format("A enchente levou a ponte de madeira do riacho."))
    as_imported(bridge)
    matter.find_missing()
    stored = Petition.objects.all()

    assert similarity.near_duplicates(stored, LETTER.format("Os alunos estão sem merenda há dois meses.")) == []
    assert similarity.near_duplicates(stored, FORM.format(BRIDGE)) == [bridge]
    assert fingerprints.report_of(flood).text == flood.readable_matter != flood.text
    assert set(search.search(stored, "conselho tutelar")) == {bridge, sick}


@pytest.mark.parametrize("secret", [False, True])
def test_a_duplicate_warning_quotes_the_matter_unless_it_is_secret(make_petition, client_for, clerk, secret):
    petition = make_petition(LETTER.format(BRIDGE), secret=secret)

    response = client_for(clerk).post(reverse("intake_warnings"), {"text": FORM.format(BRIDGE)})

    assert petition.protocol in response.text and "CONSELHO" not in response.text
    assert ("A ponte de madeira" in response.text) != secret
    assert AuditEntry.objects.filter(action=history.LISTED, petition_id=petition.pk).count() == 1


def test_a_copy_is_a_duplicate_however_the_first_was_cut(make_petition):
    text = f"{BRIDGE} {SICK}"
    petition = make_petition(text)
    matter.store({petition: [[len(BRIDGE) + 1, len(text)]]})

    assert similarity.near_duplicates(Petition.objects.all(), text) == [petition]
