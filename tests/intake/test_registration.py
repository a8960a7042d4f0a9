import uuid

import pytest
from django.urls import reverse

from petitions.intake.amendment import amend
from petitions.intake.registration import register
from petitions.lib.errors import Refusal
from petitions.office.actors import CITIZEN, SYSTEM
from petitions.office.models import Area
from petitions.records import history
from petitions.records.models import Identity, Petition, Reason
from petitions.records.validators import MAX_CHARACTERS
from tests.conftest import ACCOUNT


@pytest.fixture
def submit(client_for, clerk):
    client = client_for(clerk)

    def post(**fields):
        return client.post(reverse("intake"), {"text": ACCOUNT, "channel": "phone"} | fields)

    post.client = client
    return post


def test_text_and_channel_are_enough_with_no_model_and_no_worker(submit, client_for, clerk):
    text = "  Olá 😀\r\nA escola não tem vaga.\r\n"
    response = submit(text=text)

    petition = Petition.objects.get()
    assert (petition.text, petition.clerk_area, petition.days_left) == (text, None, 30)
    assert petition.protocol in client_for(clerk).get(response.url).text


def test_a_draft_sent_twice_is_one_petition_but_another_account_is_another(submit):
    draft = uuid.uuid4()
    assert submit(draft=draft).url == submit(draft=draft).url
    submit(draft=draft, text="Outra pessoa, outro assunto.")

    assert Petition.objects.count() == 2


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"text": ""}, "Escreva o relato"),
        ({"text": " 123 ... "}, "Escreva o relato"),
        ({"text": "a" * (MAX_CHARACTERS + 1)}, "o limite é 100.000"),
        ({"text": "PK\x03\x04\x01\x02\x05\x06 xml"}, "conteúdo de um arquivo"),
        ({"channel": ""}, "como o atendimento chegou"),
        ({"cpf": "123.456.789-00"}, "CPF não é válido"),
        ({"received_on": "2999-01-01"}, "no futuro"),
    ],
    ids=["empty", "no words", "oversized", "binary", "channel", "cpf", "date"],
)
def test_bad_input_is_explained_and_stays_on_the_screen(submit, fields, message):
    page = submit(name="Ana Prado", **fields).text

    assert message in page
    assert fields.get("text", ACCOUNT) in page
    assert "Ana Prado" in page
    assert not Petition.objects.exists()


def test_an_anonymous_petition_keeps_no_identity(submit):
    submit(identity=Identity.ANONYMOUS, name="Ana Prado", contact="41 99999-0000")

    assert Petition.objects.values_list("name", "contact").get() == ("", "")


def test_signs_of_domestic_violence_make_it_secret_whatever_the_area(submit):
    submit(text="Quero pedir pensão para os meninos. MEU MARIDO ME BATE quando bebe.", clerk_area="FAM")

    assert Petition.objects.values_list("secret", "secret_reason").get() == (True, Reason.PHRASE)


def test_the_receipt_tells_nothing_of_the_person_or_the_matter(make_petition, client_for, clerk, unit):
    petition = make_petition(name="Ana Prado", clerk_area_id="DOM")

    page = client_for(clerk).get(reverse("registered", args=[petition.pk])).text

    assert petition.protocol in page
    assert not [secret for secret in ("Ana Prado", "Doméstica", "remédio", unit.name) if secret in page]


def test_the_counter_is_warned_of_a_duplicate_and_of_a_returning_person(make_petition, client_for, clerk):
    same_story = make_petition()
    same_person = make_petition("A rua alaga sempre que chove.", cpf="529.982.247-25")
    unrelated = make_petition("O vizinho queima lixo todas as noites no terreno ao lado.")

    typed = {"text": ACCOUNT.replace("dois", "três"), "cpf": "52998224725"}
    page = client_for(clerk).post(reverse("intake_warnings"), typed).text

    assert [petition.protocol in page for petition in (same_story, same_person, unrelated)] == [True, True, False]


def test_a_correction_keeps_the_earlier_text_and_is_screened_again(make_petition, client_for, clerk):
    petition = make_petition()
    fields = {"channel": "phone", "identity": "identified", "revision": petition.revision}
    client, url = client_for(clerk), reverse("correct", args=[petition.pk])

    client.post(url, fields | {"text": ACCOUNT + " Ele disse que vai me matar."})
    stale = client.post(url, fields | {"text": "Texto de quem abriu a página antes."})

    petition.refresh_from_db()
    assert petition.urgent
    assert petition.earlier_texts.get(field="text").text == ACCOUNT
    assert "Alguém alterou" in stale.text
    assert "Texto de quem abriu" in stale.text


def test_a_hidden_mistake_does_not_block_an_anonymous_petition(submit):
    submit(identity=Identity.ANONYMOUS, cpf="123")

    assert Petition.objects.get().cpf == ""


def test_a_draft_sent_again_with_changes_corrects_its_petition(submit, prosecutor):
    draft, text = uuid.uuid4(), f"{ACCOUNT} Urgente."
    submit(draft=draft, name="Ana Prado")
    warnings = submit.client.post(reverse("intake_warnings"), {"draft": draft, "text": text}).text
    again = submit(draft=draft, text=text, name="Ana Prado", urgent="on", secret="on", identity="withheld")

    petition = Petition.objects.get()
    assert f"já está registrado, sob o protocolo {petition.protocol}" in warnings
    assert "já estava registrado" in again.client.get(again.url).text
    assert (petition.text, petition.identity, petition.secret_reason) == (text, "withheld", Reason.PERSON)
    assert petition.urgent and petition.alerts.get().user == prosecutor
    assert dict(petition.earlier_texts.values_list("field", "text")) == {
        "text": ACCOUNT,
        "identity": "Identificado",
    }


def test_the_second_account_typed_over_a_draft_is_also_saved_once(submit):
    draft = uuid.uuid4()
    for text in (ACCOUNT, "A rua alaga sempre que chove.", "A rua alaga sempre que chove muito."):
        submit(draft=draft, text=text)

    assert [*Petition.objects.order_by("pk").values_list("text", flat=True)] == [ACCOUNT, text]


def test_a_draft_sent_again_does_not_undo_a_colleagues_correction(submit, prosecutor):
    draft = uuid.uuid4()
    submit(draft=draft)
    amend(prosecutor, Petition.objects.get().pk, 0, name="Ana Prado")

    assert "outra pessoa corrigiu" in submit(draft=draft).text
    assert Petition.objects.get().name == "Ana Prado"


@pytest.mark.parametrize("actor", [CITIZEN, SYSTEM])
def test_registering_needs_a_unit_and_no_member_of_staff(actor, unit):
    def send(**fields):
        return register(actor, Petition(text=ACCOUNT, channel="other", key=uuid.UUID(int=1), **fields))

    with pytest.raises(Refusal, match="unidades ativas"):
        send()
    petition, is_new = send(unit=unit)

    assert is_new and send(unit=unit) == (petition, False)
    assert (petition.registered_by, history.events(petition).get().agent) == (None, actor)
    assert petition.secret and petition.secret_until_screened


def test_an_area_retired_while_the_form_was_open_is_refused(make_petition):
    Area.objects.filter(pk="HEA").update(retired=True)
    with pytest.raises(Refusal, match="Saúde"):
        make_petition(clerk_area_id="HEA")


def test_a_draft_whose_attachment_has_expired_is_not_saved_without_it(submit):
    page = submit(attachments='{"41": "laudo.pdf"}').text

    assert "anexe-o de novo" in page
    assert not Petition.objects.exists()
