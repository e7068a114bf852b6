"""Tells news from an archive, by the times in the log rather than by the clock."""

from datetime import timedelta

from tocsin.schemas.alert import Alert
from tocsin.schemas.report import Report

_ARTICLE_LIFE = timedelta(days=2)
# Longer than an article's, because a toll may rise for days.
_INCIDENT_LIFE = timedelta(days=14)


def is_fresh(alert: Alert, report: Report) -> bool:
    """An undated article passes, or a feed without dates could never wake anyone."""
    if report.published and report.seen - report.published > _ARTICLE_LIFE:
        return False
    return report.seen.date() - alert.date <= _INCIDENT_LIFE
