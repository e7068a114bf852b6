"""Tells independent reports from wire copies and from one outlet's repeats."""

from collections.abc import Sequence

from tocsin.schemas.report import Report
from tocsin.stages.wording import is_copy


def by_source(reports: Sequence[Report]) -> list[list[Report]]:
    """Group reports by the outlet that wrote them: a copy counts under its original's."""
    sources: dict[str, list[Report]] = {}
    originals: list[Report] = []
    for report in reports:
        original = next((o for o in originals if is_copy(o.sketch, report.sketch)), report)
        if original is report and report.sketch:
            originals.append(report)
        sources.setdefault(original.outlet, []).append(report)
    return list(sources.values())
