"""Replays news into new stores, and scores the alerts of emerging types.

    python -m benchmarks.emerging desks DESK...
    python -m benchmarks.emerging planted DESK... --texts POOL... [--sets blind tuning]
    python -m benchmarks.emerging archive SUMMARIES --since 2024-01-01 --until 2024-03-31

benchmarks/README.md describes each. `--cache FOLDER` keeps the reports, so that a second run only
links them; empty it after a change to the models or the analyser.
"""

import argparse
import datetime as dt
import tomllib
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from benchmarks.replay import LABELS, analyse, desk_reports, feed, moved, new_store, read
from tocsin import Monitor
from tocsin.schemas.alert import Alert
from tocsin.schemas.report import Report

_DAYS = (0, 1, 3, 4, 5, 6)  # of the week, on which a kind's incidents are planted
_PURE = 0.75
_BY = 4
_BATCH = 8


def show(monitor: Monitor) -> list[Alert]:
    alerts = sorted(monitor.alerts(), key=lambda alert: alert.raised)
    for alert in alerts:
        print(
            f"  {alert.raised.date()} {alert.title} {alert.suggested_phrases}\n    {alert.reason}"
        )
        for event in monitor.application.store.find(alert.events).values():
            print(f"    - {event.date} {event.type}: {event.title[:110]}")
    return [alert for alert in alerts if alert.kind == "emerging_type"]


def desks(options: argparse.Namespace) -> None:
    for desk in options.desks:
        with new_store() as monitor:
            feed(monitor, desk_reports(desk, options.cache), _BATCH)
            print(desk.name)
            print(f"{desk.name}: {len(show(monitor))} emerging types")


def plant(
    background: Sequence[Report], incidents: Sequence[Sequence[Report]]
) -> tuple[int, Alert] | None:
    """Put the incidents into the desk's last week. Returns the alert, and how many it took."""
    first_day = max(report.seen for report in background).date() - dt.timedelta(_DAYS[-1])
    numbered = [(0, report) for report in background] + [
        (number, moved(report, first_day + dt.timedelta(day) - report.seen.date()))
        for number, (day, reports) in enumerate(zip(_DAYS, incidents, strict=False), 1)
        for report in reports
    ]
    numbered.sort(key=lambda each: each[1].seen)
    planted = {report.article.key for reports in incidents for report in reports}
    count = 0
    with new_store() as monitor:
        for number, run in groupby(numbered, lambda each: each[0]):
            feed(monitor, [report for _, report in run], len(background))
            count = max(count, number)
            for alert in monitor.emerging_types():
                events = monitor.application.store.find(alert.events).values()
                own = sum(any(each.key in planted for each in e.articles) for e in events)
                if own >= _PURE * len(events):
                    return count, alert
    return None


def planted(options: argparse.Namespace) -> None:
    paths = [*options.texts, LABELS / "planted_articles.jsonl"]
    sets = tomllib.loads((LABELS / "planted_kinds.toml").read_text("utf-8"))
    kinds = {f"{name}/{kind}": ids for name in options.sets for kind, ids in sets[name].items()}
    wanted = {each for ids in kinds.values() for each in ids}
    reports = analyse([r for p in paths for r in read(p) if r["id"] in wanted], options.cache)
    for desk in options.desks:
        background, in_time = desk_reports(desk, options.cache), Counter[str]()
        for kind, ids in kinds.items():
            incidents = [[r for r in reports if r.article.id == each] for each in ids]
            found = plant(background, incidents)
            in_time[kind.partition("/")[0]] += bool(found and found[0] <= _BY)
            outcome = found and f"at incident {found[0]} as {found[1].suggested_name}"
            detected = f"{sum(map(bool, incidents))} of {len(ids)} detected"
            print(f"  {kind}: {outcome or 'missed'} ({detected})")
        print(f"{desk.name}: announced by the fourth incident: {dict(in_time)}")


def archive(options: argparse.Namespace) -> None:
    rows = [r for r in read(options.summaries) if options.since <= r["published"] <= options.until]
    with new_store() as monitor:
        feed(monitor, analyse(rows, options.cache), _BATCH)
        months = Counter(f"{alert.raised:%Y-%m}" for alert in show(monitor))
    print(f"{len(rows)} summaries; emerging types by month: {dict(months)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    parsers = {run: commands.add_parser(run.__name__) for run in (desks, planted, archive)}
    for run, command in parsers.items():
        command.set_defaults(run=run)
        command.add_argument("--cache", type=Path)
    for run in (desks, planted):
        parsers[run].add_argument("desks", type=Path, nargs="+")
    parsers[planted].add_argument("--texts", type=Path, nargs="+", required=True)
    parsers[planted].add_argument("--sets", nargs="+", default=["blind"])
    parsers[archive].add_argument("summaries", type=Path)
    parsers[archive].add_argument("--since", required=True)
    parsers[archive].add_argument("--until", required=True)
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()
