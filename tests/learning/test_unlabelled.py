from django.utils import timezone

from petitions.learning.labels import Label
from petitions.learning.training import unlabelled
from petitions.learning.training.holdout import Split
from petitions.records.models import Source

BRIDGE = "A ponte de madeira sobre o riacho caiu com a enchente, e as crianças do sítio faltam às aulas."
RIVER = "A fábrica despeja tinta no rio toda madrugada, e os peixes aparecem mortos na margem de manhã."
SCHOOL = "A escola do bairro está sem professor de matemática desde março, e ninguém dá uma resposta aos pais."


def test_no_copy_of_a_held_out_or_blind_petition_is_learned_nor_a_redacted_one(make_petition):
    make_petition(BRIDGE, blind=True)
    make_petition("Apagada a pedido do titular.").change(redacted=True)
    for text in (f"{BRIDGE} Socorro.", RIVER.upper(), SCHOOL):
        make_petition(text)
    held_out = Label(0, RIVER, "ENV", Source.BLIND, timezone.now())

    assert unlabelled.texts(Split([], [held_out], [])) == [SCHOOL]
    assert unlabelled.texts(Split([], [], [])) == [SCHOOL, RIVER.upper()]
