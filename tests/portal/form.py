"""Sending the public form as a browser without JavaScript does."""

import itertools
import re
import uuid

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from petitions.web.portal import floods

ADDRESS = "/cidadao/"
ACCOUNT = "O posto do bairro está sem o remédio de pressão há dois meses, e ninguém explica."
PERSON = {"name": "Zuleica Tamandaré", "cpf": "529.982.247-25", "email": "zt@exemplo.test", "safe": "yes"}


def filled(**fields):
    return {"ticket": uuid.uuid4(), "text": ACCOUNT, "identity": "anonymous"} | fields


def send(fields, **request):
    return Client().post(ADDRESS, fields, **request)


def note(name="bilhete.txt", content=b"Cheguei cedo ao posto."):
    return SimpleUploadedFile(name, content)


def hidden(response):
    return dict(re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', response.text))


def shown(response, name):
    found = re.search(rf'id="{name}">([^<]*)', response.text)
    return found and found[1]


def prove(ticket, bits):
    return next(proof for proof in map(str, itertools.count()) if floods.is_proof(ticket, proof, bits))
