from petitions.learning.models.automation import AutoRule, Pick
from petitions.learning.models.doubts import Doubt
from petitions.learning.models.reports import Origin, Report, Trial
from petitions.learning.models.runs import Run, Schedule

__all__ = ["AutoRule", "Doubt", "Origin", "Pick", "Report", "Run", "Schedule", "Trial"]
