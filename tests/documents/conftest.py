import pytest
from django.core.files.base import ContentFile

from petitions.documents import extraction
from petitions.intake import attachments
from petitions.intake.registration import register
from petitions.records.models import Channel, Petition


@pytest.fixture
def in_process(monkeypatch):
    """Parse files here, for tests that are not about the child process."""
    monkeypatch.setattr(extraction, "run_isolated", lambda function, *arguments, **limits: function(*arguments))


@pytest.fixture
def with_files(clerk):
    """Register a petition with files, given by name, which are yet to be read."""

    def make(files, **fields):
        stored = [attachments.store(clerk, ContentFile(content, name)) for name, content in files.items()]
        return register(clerk, Petition(text="Vide anexo.", channel=Channel.IN_PERSON, **fields), stored)[0]

    return make
