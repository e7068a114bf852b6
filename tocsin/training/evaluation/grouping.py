"""Scores how the analyser groups the sentences of one article into reports."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

from pydantic import BaseModel, model_validator

from tocsin.errors import TocsinError
from tocsin.schemas.spans import Quote
from tocsin.settings import Settings
from tocsin.training.evaluation import partitions, pipeline
from tocsin.training.evaluation.forms import ArticleRow
from tocsin.training.evaluation.scoring import Case, Evaluation, languages, summarise
from tocsin.training.offsets import Offsets
from tocsin.training.rows import read_rows

_METRICS = {
    "conll": partitions.conll(),
    "muc": partitions.f1("muc"),
    "b_cubed": partitions.f1("b_cubed"),
    "ceaf_e": partitions.f1("ceaf_e"),
    "singletons_conll": partitions.conll("singletons "),
    "one_group_conll": partitions.conll("one group "),
}


class _Sentence(Offsets):
    n: int


class _Mention(BaseModel):
    sentence: int
    cluster: str | int
    type: str = "ACTION"
    validated: bool = True


class GroupRow(ArticleRow):
    sentences: list[_Sentence]
    mentions: list[_Mention]

    @model_validator(mode="after")
    def _check_sentences(self) -> Self:
        for sentence in self.sentences:
            sentence.check(self.text)
        if unknown := {m.sentence for m in self.mentions} - {s.n for s in self.sentences}:
            raise ValueError(f"a mention is in sentence {min(unknown)}, which is not listed")
        return self

    def groups(self) -> list[set[int]]:
        """Sentences belong together if a chain of shared actions joins them."""
        actions: dict[str | int, set[int]] = {}
        for mention in self.mentions:
            if mention.validated and "ACTION" in mention.type:
                actions.setdefault(mention.cluster, set()).add(mention.sentence)
        groups: list[set[int]] = []
        for told in actions.values():
            joined = told.union(*(group for group in groups if group & told))
            groups = [*(group for group in groups if not group & told), joined]
        return groups


def evaluate(settings: Settings, path: Path) -> Evaluation:
    rows = [row for row in read_rows([path], GroupRow) if row.groups()]
    if not rows:
        raise TocsinError(f"{path}: no article has a validated mention of an action")
    reports = pipeline.reports(settings, rows)
    return score(rows, [[report.sentences for report in each] for each in reports])


def score(rows: Sequence[GroupRow], reports: Sequence[Sequence[Sequence[Quote]]]) -> Evaluation:
    """`reports` has, for each row, the sentences of each of its reports."""
    cases = [_case(row, found) for row, found in zip(rows, reports, strict=True)]
    sentences = sum(len(group) for row in rows for group in row.groups())
    return summarise(f"{sentences} sentences in {len(rows)} articles", cases, _METRICS)


def _case(row: GroupRow, reports: Sequence[Sequence[Quote]]) -> Case:
    expected = row.groups()
    scored = {s.n: s for s in row.sentences if any(s.n in group for group in expected)}
    given = partitions.clusters_of({n: _home(sentence, reports) for n, sentence in scored.items()})
    counts = (
        partitions.conll_counts(expected, given)
        | partitions.conll_counts(expected, [{n} for n in scored], "singletons ")
        | partitions.conll_counts(expected, [set(scored)], "one group ")
    )
    gold, found = sorted(map(sorted, expected)), sorted(map(sorted, given))
    texts = {n: row.text[sentence.start : sentence.end] for n, sentence in scored.items()}
    return Case(
        counts,
        {"class": "one group" if len(gold) == 1 else "several", "language": languages([row.lang])},
        None if gold == found else {"expected": gold, "given": found, "id": row.id, "text": texts},
    )


def _home(sentence: Offsets, reports: Sequence[Sequence[Quote]]) -> int | None:
    """The report that quotes most of this sentence. Tocsin may have split the text otherwise."""
    overlaps = [
        sum(
            max(0, min(quote.end, sentence.end) - max(quote.start, sentence.start))
            for quote in quotes
            if quote.field == "text"
        )
        for quotes in reports
    ]
    return overlaps.index(max(overlaps)) if any(overlaps) else None
