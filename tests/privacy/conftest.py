import pytest
from django.core.files.base import ContentFile

from petitions.intake import amendment
from petitions.office.models import Area
from petitions.privacy import data_requests
from petitions.records import history
from petitions.records.models import Attachment
from petitions.review import decisions
from petitions.review.labelling import Choice
from tests.conftest import pass_screening

NAME, CPF = "Zuleica da Conceição Braga", "529.982.247-25"
REASON = "Ofício 12, documento conferido."


@pytest.fixture
def ask(administrator):
    """File a request, and return its record of a petition."""
    return lambda petition: data_requests.file(administrator, NAME, CPF, REASON).records.get(petition=petition)


@pytest.fixture
def validate(prosecutor):
    def as_health(petition):
        pass_screening(petition)
        petition.refresh_from_db()
        return decisions.decide(prosecutor, petition.pk, petition.revision, Choice(Area.objects.get(pk="HEA")))

    return as_health


@pytest.fixture
def hers(make_petition, clerk, validate):
    """A validated petition with her name in every place that one can be."""
    petition = make_petition(
        "Sou Zuleica Braga e tenho xantomatose.", name=NAME, cpf=CPF, contact="zuleica@x.example"
    )
    amendment.amend(clerk, petition.pk, 0, text="Sou Zuleica Braga e tenho quilomicronemia.")
    history.add_note(clerk, petition.pk, "Zuleica voltou hoje.")
    file = ContentFile(b"laudo de Zuleica", "laudo")
    Attachment.objects.create(petition=petition, uploaded_by=clerk, filename="../zuleica.pdf", file=file)
    validate(petition)
    petition.refresh_from_db()
    return petition
