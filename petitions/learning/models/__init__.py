from petitions.learning.models.doubts import Doubt
from petitions.learning.models.reports import Origin, Report, Trial
from petitions.learning.models.runs import Run, Schedule

__all__ = ["Doubt", "Origin", "Report", "Run", "Schedule", "Trial"]
