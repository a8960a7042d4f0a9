import pytest

from petitions.answers.models import AnswerSettings
from petitions.portal.models import Portal
from petitions.web.portal import floods


@pytest.fixture
def portal(unit):
    """The form and the answers are on, and nobody has sent anything lately."""
    floods.by_client.values.clear()
    floods.overall.values.clear()
    AnswerSettings.objects.create(pk=1, enabled=True)
    return Portal.objects.create(pk=1, is_on=True, unit=unit)
