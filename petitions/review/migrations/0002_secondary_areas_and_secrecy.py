from typing import Any

from django.db import migrations, models
from django.db.models import Q
from django.utils import timezone


def make_secret_areas_secret(apps: Any, schema_editor: Any) -> None:
    """In 1.0.0, a decision made while its area was becoming secret left the petition open."""
    Area, AuditEntry = apps.get_model("office", "Area"), apps.get_model("office", "AuditEntry")
    Petition = apps.get_model("intake", "Petition")
    codes = set(Area.objects.filter(Q(secret=True) | Q(merged_into__secret=True)).values_list("pk", flat=True))
    exposed = Petition.objects.filter(secret_reason__in=["", "unscreened"])
    filed = exposed.filter(Q(area__in=codes) | Q(clerk_area__in=codes) | ~Q(secondary_areas=[]))
    for pk, area, clerk_area, secondary in filed.values_list("pk", "area", "clerk_area", "secondary_areas"):
        if codes & {area, clerk_area, *secondary}:
            Petition.objects.filter(pk=pk).update(secret=True, secret_reason="area", updated=timezone.now())
            AuditEntry.objects.create(
                agent="system", action="petition.secrecy_imposed", petition_id=pk, details={"reason": "area"}
            )


class Migration(migrations.Migration):
    dependencies = [
        ("review", "0001_initial"),
        ("intake", "0005_covered_and_unscreened"),
        ("office", "0002_auditentry_agent"),
    ]

    operations = [
        migrations.AddField(
            model_name="decision", name="earlier_secondary_areas", field=models.JSONField(default=list)
        ),
        migrations.RunPython(make_secret_areas_secret, migrations.RunPython.noop),
    ]
