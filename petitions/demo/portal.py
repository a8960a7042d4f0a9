"""The public form, switched on, and a few reports that came through it."""

import io
import uuid

from django.core.files.base import ContentFile

from petitions.demo import office
from petitions.office.models import Unit, User
from petitions.portal import configuration, submission
from petitions.portal.models import Portal
from petitions.portal.submission import Report
from petitions.records.models import Identity


def add() -> None:
    portal = Portal(pk=1, is_on=True, unit=Unit.objects.get(name=office.DESK))
    portal.privacy_contact = "encarregado@exemplo.invalid"
    configuration.save(User.objects.get(username="admin"), portal, _crest())
    for report in (
        Report(
            uuid.uuid4(),
            "O ônibus escolar não passa na nossa rua desde o começo do mês, e as crianças andam quatro "
            "quilômetros até a escola. Já reclamei duas vezes na secretaria de educação.",
            Identity.IDENTIFIED,
            office.SEAT,
            name="Rosa Exemplar",
            contact="rosa@exemplo.invalid",
            safe_to_write=True,
        ),
        Report(
            uuid.uuid4(),
            "As máquinas da prefeitura trabalham todo sábado na chácara do secretário de obras, com diesel "
            "pago pelo município. Anotei os dias em que vi.",
            Identity.ANONYMOUS,
            "Pinhal do Meio",
            files=[ContentFile(b"Dia 3: patrola. Dia 10: patrola e trator. Dia 17: trator.", name="dias.txt")],
        ),
        Report(  # which its place sends to another unit
            uuid.uuid4(),
            "O curtume onde eu trabalho solta água escura no rio durante a madrugada, e já há peixes mortos.",
            Identity.WITHHELD,
            "Porto Sereno",
            name="Davi Suposto",
            contact="(00) 0000-0101",
            safe_to_write=False,
        ),
    ):
        submission.submit(portal, report)


def _crest() -> ContentFile:
    """A shield with a pair of scales."""
    from PIL import Image, ImageDraw

    pen = ImageDraw.Draw(picture := Image.new("RGBA", (528, 528)))
    pen.rectangle((54, 10, 474, 310), "#1d5a96")
    pen.pieslice((54, 100, 474, 520), 0, 180, "#1d5a96")
    for line in ((264, 90, 264, 400), (140, 150, 388, 150), (194, 400, 334, 400)):
        pen.line(line, "white", 20)
    for x in (155, 373):
        pen.line((x - 48, 270, x, 150, x + 48, 270), "white", 9)
        pen.pieslice((x - 56, 220, x + 56, 320), 0, 180, "#f2c46d")
    picture.save(file := io.BytesIO(), "PNG")
    return ContentFile(file.getvalue(), name="crest.png")
