from petitions.learning.models.label_issues import LabelIssue
from petitions.learning.models.reports import CLERK, INDEPENDENT, HeldOutPrediction, Report
from petitions.learning.models.runs import Run, Schedule

__all__ = ["CLERK", "INDEPENDENT", "HeldOutPrediction", "LabelIssue", "Report", "Run", "Schedule"]
