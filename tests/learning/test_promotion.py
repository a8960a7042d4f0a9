from petitions.learning import promotion
from petitions.learning.models import Report
from petitions.records.models import Petition
from petitions.suggestions.models import ModelVersion


def test_a_new_model_does_not_rescore_a_petition_whose_clerks_area_it_learned(
    make_petition, give_suggestion, administrator
):
    learned, other = make_petition(clerk_area_id="CHI"), make_petition(clerk_area_id="CHI")
    for petition in (learned, other):
        give_suggestion(petition)
    version = ModelVersion.objects.create()
    Report.objects.create(version=version, packed_ids=Report.pack([learned.pk]))

    promotion.make_live(administrator, version)

    assert dict(Petition.objects.values_list("pk", "suggested_area")) == {learned.pk: "HEA", other.pk: None}
