"""Finds causes and their effects, with offsets into the text as it was given."""

from collections.abc import Iterator, Sequence

from tocsin.schemas.report import Report
from tocsin.schemas.spans import Cause
from tocsin.stages.analyse.draft import Draft
from tocsin.stages.analyse.sentences import Sentence, from_quote
from tocsin.stages.protocols import Tagging

_LONGEST_PASSAGE = 600


def find_causes(
    models: Tagging, stories: Sequence[tuple[Draft, Sequence[int]]]
) -> list[list[Cause]]:
    """For each draft, the causes in the sentences at those indices."""
    longest = _LONGEST_PASSAGE if stories and models.tags_passages else 0
    parts = [(draft.name, list(_passages(draft, indices, longest))) for draft, indices in stories]
    return _tag(models, parts)


def find_stored_causes(models: Tagging, reports: Sequence[Report]) -> list[list[Cause]]:
    """The articles are gone, so each sentence is read alone."""
    parts = [(r.sentences[0].article, list(map(from_quote, r.sentences))) for r in reports]
    return _tag(models, parts)


def _tag(models: Tagging, parts: Sequence[tuple[str | int, list[Sentence]]]) -> list[list[Cause]]:
    texts = list(dict.fromkeys(passage.text for _, passages in parts for passage in passages))
    relations = dict(zip(texts, models.tag(texts), strict=True))
    return [
        [
            Cause(
                cause=passage.span(relation.cause),
                effect=passage.span(relation.effect),
                signal=passage.span(relation.signal) if relation.signal else None,
                field=passage.field,
                article=article,
            )
            for passage in passages
            if (relation := relations[passage.text])
        ]
        for article, passages in parts
    ]


def _passages(draft: Draft, indices: Sequence[int], longest: int) -> Iterator[Sentence]:
    """The sentences, with neighbours run together up to `longest` characters."""
    passage = None
    for index in indices:
        sentence = draft.sentences[index]
        if passage and index - 1 in indices and passage.field == sentence.field:
            text = f"{passage.text} {sentence.text}"
            if len(text) <= longest:
                origins = [*passage.origins, *sentence.origins]
                passage = Sentence(text, sentence.field, sentence.source, origins)
                continue
        if passage:
            yield passage
        passage = sentence
    if passage:
        yield passage
