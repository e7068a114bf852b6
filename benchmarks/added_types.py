"""Scores types that are added at run time, and times a change of types on a large store.

    python -m benchmarks.added_types score DESK... [--labels FILE]
    python -m benchmarks.added_types fill DESK... --db large.db [--events 100000]
    python -m benchmarks.added_types time --db large.db [--dry-run]

benchmarks/README.md describes each. `--cache FOLDER` keeps the desks' reports.
"""

import argparse
import datetime as dt
import time
import tomllib
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from statistics import mean

from benchmarks.replay import LABELS, Row, desk_reports, feed, moved, new_store, read
from tocsin import Monitor
from tocsin.schemas.base import digest
from tocsin.schemas.event import Event, Match, RetypingStep, close_calls
from tocsin.schemas.ledger import Assignment, EventReports, Members, Published, Scorings, scoring_of
from tocsin.schemas.tables import ASSIGNMENTS, DOCUMENTS, EVENTS, LIVE, MEMBERS, REPORTS

_ANSWERS = 10
_TYPES = LABELS / "added_types.toml"


class Key:
    """An event is judged by the articles that it cites."""

    def __init__(self, labels: Row, incidents: dict[str, Row]) -> None:
        self.wanted = [set(incidents[name]["articles"]) for name in labels["yes"]]
        self._right, self._unsure = (
            {
                a
                for name in names
                for a in (*incidents[name]["articles"], *incidents[name]["mentions"])
            }
            for names in (labels["yes"], labels["unsure"])
        )

    def judge(self, event: Event) -> bool | None:
        cited = {article.id for article in event.articles}
        return True if cited & self._right else None if cited & self._unsure else False

    def scores(self, events: Sequence[Event]) -> tuple[float, float, float]:
        settled = [each for each in map(self.judge, events) if each is not None]
        cited = {article.id for event in events for article in event.articles}
        precision = sum(settled) / max(len(settled), 1)
        recall = mean(bool(articles & cited) for articles in self.wanted)
        return 2 * precision * recall / (precision + recall or 1), precision, recall


def read_types(path: Path) -> dict[str, Row]:
    return tomllib.loads(path.read_text("utf-8"))


def preview(
    monitor: Monitor, name: str, phrases: list[str], answers: dict[str, bool]
) -> list[Match]:
    steps: list[RetypingStep] = []
    yes, no = ([key for key in answers if answers[key] is said] for said in (True, False))
    monitor.add_type(name, phrases, yes=yes, no=no, dry_run=True, progress=steps.append)
    return [match for step in steps for match in step.matches]


def score(options: argparse.Namespace) -> None:
    """All the desks go into one store. Each answer is to the preview's closest call."""
    incidents = {row["id"]: row for d in options.desks for row in read(d / "incidents.jsonl")}
    results = []
    with new_store() as monitor:
        for desk in options.desks:
            feed(monitor, desk_reports(desk, options.cache), 256)
        for name, labels in read_types(options.labels).items():
            key, answers = Key(labels, incidents), dict[str, bool]()
            rounds = [preview(monitor, name, labels["phrases"], answers)]
            for _ in range(_ANSWERS):
                calls = close_calls(rounds[-1], len(rounds[-1]))
                if event := next((m.event for m in calls if key.judge(m.event) is not None), None):
                    answers[event.id] = bool(key.judge(event))
                    rounds.append(preview(monitor, name, labels["phrases"], answers))
            both = [key.scores([m.event for m in rounds[n] if m.moves]) for n in (0, -1)]
            results.append([each[0] for each in both])
            shown = ["F1 {:.2f} (precision {:.2f}, recall {:.2f})".format(*each) for each in both]
            print(f"{name}, {len(key.wanted)} incidents: {shown[0]}; answered {shown[1]}")
    before, after = map(mean, zip(*results, strict=True))
    print(f"Mean F1: {before:.2f} from phrases, {after:.2f} after {_ANSWERS} answers")


def fill(options: argparse.Namespace) -> None:
    """Copies of the desks' events, each with words of its own, so that no answer is reused."""
    with new_store() as small:
        for desk in options.desks:
            feed(small, desk_reports(desk, options.cache), 256)
        signatures = dict(small.application.store.scan(LIVE))
        event_reports = list(small.application.store.event_reports(signatures).values())
    with Monitor(options.db) as monitor:
        store, events, reports = monitor.application.store, 0, 0
        for turn in count(1):
            rows = []
            for stored in event_reports[: options.events - events]:
                event, own = _copy(stored, turn)
                members = Members(reports=[each.id for each in own], born=0, content="")
                signature = signatures[stored.event.id].model_copy(update={"id": event.id})
                rows += [EVENTS.row(event.id, Published.of(event, own))]
                rows += [MEMBERS.row(event.id, members), LIVE.row(event.id, signature)]
                for each in own:
                    assignment = Assignment(event=event.id, scoring=scoring_of(each))
                    rows += [REPORTS.row(each.id, each), ASSIGNMENTS.row(each.id, assignment)]
                events, reports = events + 1, reports + len(own)
            if not rows:
                break
            scorings = Scorings(counts={assignment.scoring: reports})
            store.write(dict([*rows, DOCUMENTS.row(Scorings.key, scorings)]))
    print(f"{events:,} events with {reports:,} reports")


def _copy(stored: EventReports, turn: int) -> EventReports:
    reports = [
        moved(each, dt.timedelta(turn)).model_copy(
            update={
                "id": digest(each.id, str(turn)),
                "summary": f"{turn}. {each.summary}",
                "sentences": [
                    q.model_copy(update={"text": f"{turn}. {q.text}"}) for q in each.sentences
                ],
            }
        )
        for each in stored.reports
    ]
    return EventReports(
        stored.event.model_copy(update={"id": digest(stored.event.id, str(turn))}), reports
    )


def timed(options: argparse.Namespace) -> None:
    """Run it twice, first with --dry-run. The time of the process's start is counted."""
    started, seen = time.monotonic() - time.process_time(), set[str]()

    def mark(name: str) -> None:
        if name not in seen:
            seen.add(name)
            wall, cpu = time.monotonic() - started, time.process_time()
            print(f"{name}: {wall:.1f} s, {cpu:.1f} s of CPU", flush=True)

    def watch(step: RetypingStep) -> None:
        if any(match.moves for match in step.matches):
            mark("first move")
        if step.done == step.total and not step.is_saving:
            mark("all scored")

    with Monitor(options.db) as monitor:
        phrases = read_types(_TYPES)[options.type]["phrases"]
        moves = monitor.add_type(options.type, phrases, dry_run=options.dry_run, progress=watch)
    mark(f"{len(moves):,} moves")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    runs = {"score": score, "fill": fill, "time": timed}
    parsers = {name: commands.add_parser(name) for name in runs}
    for name, command in parsers.items():
        command.set_defaults(run=runs[name])
        if name != "time":
            command.add_argument("desks", type=Path, nargs="+")
            command.add_argument("--cache", type=Path)
        if name != "score":
            command.add_argument("--db", type=Path, required=True)
    parsers["score"].add_argument("--labels", type=Path, default=_TYPES)
    parsers["fill"].add_argument("--events", type=int, default=100_000)
    parsers["time"].add_argument("--type", choices=read_types(_TYPES), default="road_blockade")
    parsers["time"].add_argument("--dry-run", action="store_true")
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()
