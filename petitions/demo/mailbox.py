"""A few fictional e-mails. The mailbox stays switched off, so the demonstration contacts no server."""

from email.message import EmailMessage
from email.utils import make_msgid

from django.utils import timezone

from petitions.mailbox import configuration, receiving
from petitions.mailbox.parsed import parse, unparsed
from petitions.office.actors import OPERATOR
from petitions.office.models import Unit

ADDRESS = "atendimento@mp.example"
# Sender, subject, text and further headers.
MESSAGES: list[tuple[str, str, str, dict[str, str]]] = [
    (
        "Rosana Teixeira <rosana.teixeira@correio.example>",
        "Ônibus escolar não passa há duas semanas",
        "Boa tarde. O ônibus escolar da linha rural quebrou e a prefeitura não pôs outro. Meus dois filhos já "
        "perderam dez dias de aula, e na secretaria dizem que não há previsão.\n\nRosana Teixeira",
        {},
    ),
    (
        "Osvaldo Nunes <osvaldo.nunes@correio.example>",
        "Lixo jogado no córrego",
        "Toda sexta-feira um caminhão despeja entulho e tambores na beira do córrego, atrás do distrito "
        "industrial. Peço sigilo, porque moro ao lado.\n\nOsvaldo Nunes",
        {},
    ),
    (
        "Ouvidoria Municipal <sistema@prefeitura.example>",
        "Manifestação 4471 encaminhada",
        "Encaminhamos a manifestação de um morador sobre a falta de rampa de acesso no posto de saúde central.",
        {"Auto-Submitted": "auto-generated"},
    ),
    (
        "Editora Jurídica <novidades@editora.example>",
        "Cursos de atualização com desconto",
        "Conheça os cursos deste semestre e garanta a sua vaga.",
        {"Precedence": "bulk"},
    ),
    (
        "Paulo Andrade <paulo.andrade@empresa.example>",
        "Resposta automática: Confirme o seu e-mail",
        "Estou de férias e volto no dia 20.",
        {"Auto-Submitted": "auto-replied"},
    ),
]


def add_messages(unit: Unit) -> None:
    """Two become petitions of the unit, two wait in its tray, and one is set aside."""
    mailbox = configuration.save_settings(
        OPERATOR, "fictional", unit=unit, host="imap.mp.example", username=ADDRESS
    )
    originals = [_write(*message) for message in MESSAGES]
    for original, parsed in zip(originals, parse(originals, seconds=10), strict=True):
        receiving.receive(mailbox, original, parsed or unparsed(original), timezone.now())


def _write(sender: str, subject: str, text: str, headers: dict[str, str]) -> bytes:
    message = EmailMessage()
    usual = {"From": sender, "To": ADDRESS, "Subject": subject, "Message-ID": make_msgid(domain="correio.example")}
    for name, value in (usual | headers).items():
        message[name] = value
    message.set_content(text)
    return message.as_bytes()
