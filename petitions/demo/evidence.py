"""A petition whose account is in a photographed letter, with a recording. The short worker then reads it."""

import io
import wave

import numpy as np
from django.core.files.base import ContentFile

from petitions.demo import paper
from petitions.intake import attachments
from petitions.intake.registration import register
from petitions.office.models import User
from petitions.records.models import Channel, Petition

LETTER = """Senhor Promotor,
Os moradores da rua do moinho pedem providências contra a serraria que se instalou no fim da rua. Ela queima \
serragem a céu aberto todas as tardes e despeja no córrego a água com o veneno de tratar madeira. Os peixes \
morreram, e a fumaça entra nas casas.
As máquinas funcionam até de madrugada, como se ouve na gravação. A prefeitura informou que a empresa não tem \
licença ambiental, mas nunca mandou um fiscal.
Pedimos uma vistoria e a recuperação do córrego."""
RATE = 8000


def add_evidence(clerk: User) -> Petition:
    photo = paper.saved("JPEG", paper.photographed(paper.printed(LETTER, points=14)))
    files = [ContentFile(photo, "carta-dos-moradores.jpg"), ContentFile(hum(), "barulho-da-serraria.wav")]
    stored = [attachments.store(clerk, file) for file in files]
    return register(clerk, Petition(text="Vide anexo.", channel=Channel.IN_PERSON), stored)[0]


def hum(seconds: int = 4) -> bytes:
    sawtooth = (np.arange(seconds * RATE) * 110 / RATE) % 1 - 0.5
    with wave.open(file := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 2, RATE, 0, "NONE", ""))
        sound.writeframes((sawtooth * 4000).astype("<i2").tobytes())
    return file.getvalue()
