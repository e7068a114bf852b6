"""What holds for every log, however it is cut, repeated and interrupted."""

import itertools
from contextlib import closing

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.alerts.builders import set_receivers, set_rules
from tests.link.builders import NOW, TODAY, Pipeline, days, report
from tocsin.schemas.ledger import Entry
from tocsin.schemas.rules import EventRule, SurgeRule
from tocsin.stores.sqlite import SqliteStore

WORDS = ["market", "blast", "raid", "strike", "riot"]
# Enough past for a surge to be judged.
PAST = [report(f"calm{day}", country="FR", published=NOW - days(day)) for day in (15, 10, 5)]

reports = st.builds(
    report,
    st.lists(st.sampled_from(WORDS), min_size=1, max_size=2).map(" ".join),
    st.sampled_from("abc"),
    kind=st.sampled_from(["attack", "attack", "grenade", None]),
    country=st.sampled_from(["SD", "SD", "SD", "KE", None]),
    published=st.sampled_from([NOW, NOW - days(1), NOW.replace(year=2099), None]),
    seen=st.just(NOW),
    day=st.sampled_from([None, TODAY, TODAY - days(1)]),
    killed=st.none() | st.integers(0, 9),
    wording=st.sampled_from([None, "wire"]),
    registry=st.integers(0, 1),
)
logs = st.lists(reports, min_size=6, max_size=20).map(
    lambda found: [Entry(*entry) for entry in enumerate(PAST + found)]
)
capacities = st.sampled_from([2, 5, 100])
quick = settings(max_examples=25, derandomize=True, database=None, deadline=None)


def fresh_store(folders):
    store = SqliteStore(folders.mktemp("log") / "tocsin.db")
    set_rules(store, EventRule(name="toll", min_killed=5), SurgeRule(name="up", min_events=2))
    set_receivers(store, "desk")
    return closing(store)


def everything(pipeline):
    store = pipeline.store
    dossiers = store.dossiers([event.id for event in store.changes(0)])
    live = {signature.id: signature for signature in store.live()}
    return store.cursor(), dossiers, live, list(store.alerts()), store.deliveries()


@quick
@given(log=logs, capacity=capacities, choices=st.data())
def test_batches_repeats_and_restarts_change_nothing(tmp_path_factory, log, capacity, choices):
    cuts = choices.draw(st.sets(st.integers(1, len(log) - 1), min_size=1, max_size=8))
    with fresh_store(tmp_path_factory) as one, fresh_store(tmp_path_factory) as other:
        whole, pieces = Pipeline(one, capacity), Pipeline(other, capacity)
        whole.apply(log)
        for start, end in itertools.pairwise([0, *sorted(cuts), len(log)]):
            mishap = choices.draw(st.sampled_from(["none", "restart", "lost write"]))
            if mishap == "restart":
                pieces.restart()
            elif mishap == "lost write":
                pieces.linker.link(log[start:])
            pieces.apply(log[choices.draw(st.integers(0, start)) : end])
        assert everything(pieces) == everything(whole)


@quick
@given(log=logs, capacity=capacities)
def test_each_report_has_one_home_and_versions_only_rise(tmp_path_factory, log, capacity):
    with fresh_store(tmp_path_factory) as store:
        pipeline, latest = Pipeline(store, capacity), {}
        for entry in log:
            for dossier in pipeline.apply([entry]).dossiers:
                if before := latest.get(dossier.event.id):
                    assert before.event.merged_into is None
                    assert before.event.version < dossier.event.version
                if heir := dossier.event.merged_into:
                    assert latest[heir].born < dossier.born
                latest[dossier.event.id] = dossier
            assert len(store.live()) <= capacity
        housed = [(r.id, dossier.event.id) for dossier in latest.values() for r in dossier.reports]
        report_ids = {entry.report.id for entry in log}
        assert len(housed) == len(report_ids)
        assert store.homes(report_ids) == dict(housed)
