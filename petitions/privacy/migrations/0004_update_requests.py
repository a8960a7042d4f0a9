from django.db import migrations
from django.utils import timezone

from petitions.ml.text import find_identifiers
from petitions.records.covering import overwrite


def update_requests(apps, schema_editor):
    """Bring 1.0.0's requests up to date, and reopen the answers that it took for complete."""
    requests = apps.get_model("workflows", "DataRequest").objects
    petitions = apps.get_model("intake", "Petition").objects.filter(cpf__in=requests.exclude(cpf="").values("cpf"))
    own = list(petitions.values_list("name", "cpf", "contact")) if requests.exclude(cpf="").exists() else []
    for request in requests.all():
        request.received = timezone.localdate(request.created)
        request.aliases = [list(alias) for alias in set(own) if alias[1] == request.cpf]
        if request.closed:
            request.reason = overwrite(request.reason, find_identifiers(request.reason))
        request.save()

    records = apps.get_model("workflows", "RequestedRecord").objects
    records.filter(answer="exported").update(copied=True)
    records.filter(answer="exported", request__closed=None).update(answer="")
    # With only a CPF, it covered no name.
    records.filter(answer="covered", request__closed=None, request__name="").update(answer="")


class Migration(migrations.Migration):
    dependencies = [("workflows", "0003_erasures")]

    operations = [migrations.RunPython(update_requests)]
