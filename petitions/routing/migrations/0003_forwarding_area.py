import django.db.models.deletion
from django.db import migrations, models


def fill_in_areas(apps, schema_editor):
    """Each forwarding was sent with the area of the last decision before it."""
    decisions = apps.get_model("review", "Decision")._base_manager.order_by("-pk")
    earlier = decisions.filter(petition=models.OuterRef("petition"), created__lte=models.OuterRef("sent"))
    apps.get_model("routing", "Forwarding").objects.update(area=models.Subquery(earlier.values("area")[:1]))


class Migration(migrations.Migration):
    dependencies = [("review", "0001_initial"), ("routing", "0002_statistics_index")]

    operations = [
        migrations.RemoveIndex(model_name="forwarding", name="forwardings_by_petition"),
        migrations.AddField(
            model_name="forwarding",
            name="area",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="office.area",
            ),
        ),
        migrations.AddIndex(
            model_name="forwarding",
            index=models.Index(
                fields=["petition", "destination", "origin", "ended", "area", "status"],
                name="forwardings_by_petition",
            ),
        ),
        migrations.RunPython(fill_in_areas, migrations.RunPython.noop),
    ]
