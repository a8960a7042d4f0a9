from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.urls import reverse
from django.utils import timezone

from petitions.office.models import Role
from petitions.records import history, search
from petitions.records.models import Attachment, Identity, Petition, Reason
from tests.conftest import pass_screening

CPF = "529.982.247-25"
SIGNED = f"Eu, Zuleica Prado, CPF {CPF}, denuncio o posto sem remedio.\nAtenciosamente."


@pytest.fixture
def colleague(make_user):
    return make_user(Role.CLERK)


@pytest.fixture
def correct(client_for, clerk):
    """Open the correction form, change these fields, and save. Returns the page that follows."""

    def post(petition, by=clerk, **changes):
        client, url = client_for(by), reverse("correct", args=[petition.pk])
        shown = {field.name: field.value() for field in client.get(url).context["form"]}
        shown |= {name: new(shown[name]) if callable(new) else new for name, new in changes.items()}
        data = {name: value for name, value in shown.items() if value is not None and value is not False}
        page = client.post(url, data, follow=True).text
        pass_screening(petition)
        petition.refresh_from_db()
        return page

    return post


@pytest.fixture
def withheld(make_petition):
    return make_petition(SIGNED, identity=Identity.WITHHELD, name="Zuleica Prado", cpf=CPF)


def test_each_earlier_value_is_kept_and_shown(make_petition, correct):
    petition = make_petition(name="Ana Prado", cpf=CPF, contact="41 99999-0000", clerk_area_id="EDU")
    page = correct(petition, name="Ana Prates", cpf="", contact="41 98888-0000", clerk_area="HEA")

    assert (petition.name, petition.cpf, petition.clerk_area_id) == ("Ana Prates", "", "HEA")
    earlier = dict(petition.earlier_texts.values_list("field", "text"))
    assert earlier == {"name": "Ana Prado", "cpf": CPF, "contact": "41 99999-0000", "clerk_area": "Educação"}
    assert all(value in page for value in earlier.values())


def test_a_corrected_date_of_receipt_moves_the_deadline(make_petition, correct):
    slip, today = timezone.now() - timedelta(days=366), timezone.localdate()
    petition = make_petition(received=slip)
    assert petition.days_left == -336

    assert "no futuro" in correct(petition, received_on=today + timedelta(days=1))
    page = correct(petition, received_on=today - timedelta(days=1))

    assert petition.days_left == 29
    assert f"{timezone.localdate(slip):%d/%m/%Y}" in page


def test_a_clerks_area_corrected_to_a_secret_one_makes_it_secret(make_petition, correct):
    correct(petition := make_petition(), clerk_area="DOM")
    assert (petition.secret, petition.secret_reason) == (True, Reason.AREA)


def test_a_blind_review_is_not_shown_the_clerks_area(make_petition, correct, client_for, prosecutor):
    petition = make_petition(blind=True, clerk_area_id="EDU")
    correct(petition, clerk_area="ENV")
    page = correct(petition, by=prosecutor, channel="letter")

    assert "Educação" not in page and petition.clerk_area_id == "ENV"
    assert "Meio Ambiente" not in client_for(prosecutor).get(reverse("correct", args=[petition.pk])).text


def test_turning_anonymous_is_asked_about_and_hides_the_earlier_identity(make_petition, correct):
    petition = make_petition(name="Zuleica Prado", cpf=CPF)
    assert "Marque para confirmar" in correct(petition, identity="anonymous")
    assert petition.name == "Zuleica Prado"

    page = correct(petition, identity="anonymous", erase_identity="on")
    assert (petition.name, petition.earlier_texts.get(field="name").text) == ("", "Zuleica Prado")
    assert "Zuleica" not in page and CPF not in page


def test_attachments_are_added_and_removed_after_saving(make_petition, correct, clerk, colleague):
    wrong, right = (
        Attachment.objects.create(uploaded_by=clerk, filename=name, file=ContentFile(b"x", name))
        for name in ("errado.pdf", "certo.pdf")
    )
    petition = make_petition()
    assert "anexe-o de novo" in correct(petition, by=colleague, attachments=f'{{"{wrong.pk}": 0}}')
    correct(petition, attachments=f'{{"{wrong.pk}": 0}}')
    page = correct(petition, attachments=f'{{"{right.pk}": 0}}', detach=[wrong.pk])

    assert [each.filename for each in petition.attachments.filter(removed=None)] == ["certo.pdf"]
    assert all(words in page for words in ("errado.pdf", "Removido em", "Incluiu um anexo", "Removeu um anexo"))


def test_correcting_nothing_is_no_success_but_a_retry_is(make_petition, correct):
    petition = make_petition()
    assert "Nada foi alterado" in correct(petition)
    for _attempt in range(2):
        assert "Registro corrigido" in correct(petition, name="Ana Prado", revision=0)
    assert petition.earlier_texts.count() == 1


def test_a_covered_account_is_corrected_without_being_seen(withheld, correct, client_for, colleague):
    form = client_for(colleague).get(reverse("correct", args=[withheld.pk])).text
    assert "[•1]" in form and "Zuleica" not in form and CPF not in form

    correct(withheld, by=colleague, text=lambda text: text.replace("remedio", "remédio"), contact="41 99999-0000")
    assert withheld.text == SIGNED.replace("remedio", "remédio")
    assert (withheld.name, withheld.cpf, withheld.contact) == ("Zuleica Prado", CPF, "41 99999-0000")


def test_a_mark_stays_covered_wherever_it_is_put(withheld, correct, colleague):
    correct(withheld, by=colleague, text="Outro texto sobre x[•1]x e 0[•2]0.")

    assert "Zuleica" in withheld.text
    assert not [part for part in ("Zuleica", "Prado", "529") if part in withheld.readable_text]
    assert not search.search(Petition.objects.all(), "xZuleica").exists()
    assert "número 9" in correct(withheld, by=colleague, text="Texto [•9]")


def test_a_right_guess_at_a_covered_passage_is_not_confirmed(withheld, correct, colleague):
    page = correct(withheld, by=colleague, text=lambda text: text.replace("[•1]", "Zuleica Prado"))
    assert "Registro corrigido" in page and "Zuleica" not in page


@pytest.mark.parametrize("field", ["name", "cpf"])
def test_a_prosecutors_right_guess_at_a_withheld_identity_is_not_confirmed(withheld, correct, prosecutor, field):
    right, wrong = getattr(withheld, field), {"name": "Outro Nome", "cpf": "111.444.777-35"}[field]
    correct(withheld, by=prosecutor, channel="letter")
    for guess in (wrong, right):  # from a stale page, which stores nothing
        assert "Alguém alterou" in correct(withheld, by=prosecutor, revision=0, channel="letter", **{field: guess})

    for _attempt in range(2):
        assert "Registro corrigido" in correct(withheld, by=prosecutor, revision=1, **{field: right})
    assert withheld.earlier_texts.filter(field=field).count() == 1


def test_only_a_prosecutor_with_a_reason_makes_a_hidden_identity_visible(withheld, correct, colleague, prosecutor):
    for guess in ("Outro Nome", "Zuleica Prado"):
        assert "substitui um nome" in correct(withheld, by=colleague, name=guess)
    assert "Só um promotor torna" in correct(withheld, identity="identified", reason="Quero ver.")
    assert "Só um promotor torna" in correct(withheld, by=prosecutor, identity="identified")
    assert withheld.identity == Identity.WITHHELD

    assert "Zuleica Prado" in correct(withheld, by=prosecutor, identity="identified", reason="Ela autorizou.")
    assert history.events(withheld).last().note.text == "Ela autorizou."
