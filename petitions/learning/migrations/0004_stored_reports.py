from statistics import fmean

from django.db import migrations


def upgrade_reports(apps, schema_editor):
    apps.get_model("learning", "HeldOutPrediction").objects.filter(source="reviewed").update(
        source="imported_reviewed"
    )
    for report in apps.get_model("learning", "Report").objects.select_related("version").iterator(chunk_size=10):
        for counts in (report.learned_from, report.tested_on):
            if "reviewed" in counts:
                counts["imported_reviewed"] = counts.pop("reviewed")
        correct_macro_averages(report.details)
        report.save()
        examples = report.starter_examples + sum(report.learned_from.values())
        report.version.starter_share = report.starter_examples / max(examples, 1)
        report.version.save()


def correct_macro_averages(details):
    """1.0.0 also averaged over areas that were predicted but had no test petition."""
    for metrics in filter(None, [details.get("metrics"), details.get("previous")]):
        tested = {area: scores for area, scores in metrics["per_label"].items() if scores["support"]}
        if len(tested) < len(metrics["per_label"]) and metrics is details["metrics"]:
            for member in details.get("members", {}).values():
                member["macro_f1"] = None  # its scores by area were not stored
        metrics["per_label"] = tested
        for name in ("precision", "recall", "f1"):
            if f"macro_{name}" in metrics:
                metrics[f"macro_{name}"] = fmean(scores[name] for scores in tested.values())


class Migration(migrations.Migration):
    dependencies = [("learning", "0003_ordinary_names"), ("suggestions", "0002_starter_share_and_retention")]

    operations = [migrations.RunPython(upgrade_reports)]
