from petitions.automation.forwarding import forward_automatically
from petitions.groups import fingerprints, joining
from petitions.office.models import Area
from petitions.records.models import Petition, Source, State
from petitions.review import labelling
from tests.learning.test_auto_forwarding import arrive, rule, serve_tested, turn_on  # noqa: F401


def test_a_likely_later_report_of_a_group_is_left_to_a_prosecutor(rule, arrive, make_petition, prosecutor):  # noqa: F811
    text = "O posto do Jardim Guaraituba está sem insulina."
    first, second = make_petition(text), make_petition(text)
    choice = labelling.Choice(Area.objects.get(pk="HEA"))
    joining.join(prosecutor, first.pk, first.revision, {second.pk: second.revision}, choice)
    later, other = arrive(text), arrive("Espero há dois anos por uma cirurgia de joelho.")
    assert (later.state, other.state) == (State.WAITING, State.WAITING)

    fingerprints.store([first, second, later, other])
    forward_automatically()
    assert list(Petition.objects.filter(source=Source.AUTOMATIC)) == [other]
