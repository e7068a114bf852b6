"""Suggests a name and phrases for a kind of incident, from the keywords of its own reports."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from tocsin.alerts.everyday import Everyday
from tocsin.schemas.registry import BUILTIN_NAMES
from tocsin.schemas.report import Report
from tocsin.text.keywords import is_content, keyword_stems
from tocsin.text.language import guess_language
from tocsin.text.stems import word_stems

_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*(?:['’-][\p{L}\p{M}]+)*")
_MOST_PHRASES = 3
_MOST_WORDS = 4
_LONGEST_NAME = 56
_MERE_MENTION = 0.55  # the weight of a word that a report uses, but not as a keyword
_USUAL_WORD = 0.75  # likewise, of one such as "attack"
_WORTH_NAMING = 0.4  # the share of incidents from which a word adds to a name
_ALONE = 0.3  # the share of reports that must have no other keyword, for one word to be a name
_WORD_COST = 0.03


class Suggestion(NamedTuple):
    name: str
    phrases: list[str]


class _Phrase(NamedTuple):
    text: str
    stems: frozenset[str]


def suggest(incidents: Sequence[Sequence[Report]], everyday: Everyday) -> Suggestion:
    """Name what these have in common, in English if a report is. The most typical comes first."""
    shares = defaultdict[str, float](float)
    for reports in incidents:
        for key, use in _uses(reports).items():
            shares[key] += use * (1 if everyday.is_uncommon(key) else _USUAL_WORD) / len(incidents)
    reports = [report for own in incidents for report in own if report.keywords]
    reports = [each for each in reports if guess_language(each.summary) == "en"] or reports
    phrases = [phrase for report in reports for phrase in _phrases(report)]
    if not phrases:
        return Suggestion("new_kind", ["an unusual incident"])

    def merit(phrase: _Phrase) -> float:
        gain = sum(shares[key] - _WORTH_NAMING for key in sorted(phrase.stems))
        return round(gain - _WORD_COST * len(phrase.text.split()), 6)

    whole = [phrase for phrase in map(_whole, reports) if phrase.stems]
    ranked = sorted([*phrases, *whole], key=merit, reverse=True)
    best = ranked[0]
    # One word seldom does: "pipeline" lacks what befell it, and "poisoned" lacks who was.
    is_enough = sum(each.stems == best.stems for each in whole) >= _ALONE * len(whole)
    if len(best.stems) == 1 and not is_enough:
        uncut = {each.text for each in whole} | {k for each in reports for k in each.keywords}
        best = next((p for p in ranked if best.stems < p.stems and p.text in uncut), best)
    longer = (each.text for each in sorted(whole, key=merit, reverse=True) if len(each.stems) > 1)
    name, texts = best.text, list(dict.fromkeys([best.text, *longer]))
    name = "_".join(regex.sub("['’]", "", name).replace("-", " ").split())[:_LONGEST_NAME]
    return Suggestion(f"new_{name}" if name in BUILTIN_NAMES else name, texts[:_MOST_PHRASES])


def _uses(reports: Sequence[Report]) -> dict[str, float]:
    mentioned = (word_stems(each.summary, guess_language(each.summary)) for each in reports)
    marked = (keyword_stems(each.keywords, each.summary) for each in reports)
    uses = {key: _MERE_MENTION for stems in mentioned for key in stems}
    return uses | {key: 1.0 for stems in marked for key in stems}


def _phrases(report: Report) -> Iterator[_Phrase]:
    """Each run of its keywords' words that begins and ends with one that says something."""
    language = guess_language(report.summary)
    for keyword in report.keywords:
        words = _WORD.findall(keyword)
        for start in range(len(words)):
            for end in range(start + 1, min(start + _MOST_WORDS, len(words)) + 1):
                if is_content(words[start], language) and is_content(words[end - 1], language):
                    yield _phrase(words[start:end], report)


def _whole(report: Report) -> _Phrase:
    """Its best two keywords in the report's order, unless one repeats a word of the other."""
    first, *others = report.keywords
    stems = keyword_stems([first], report.summary)
    apart = [each for each in others if stems.isdisjoint(keyword_stems([each], report.summary))]
    words = _WORD.findall(" ".join(sorted([first, *apart[:1]], key=report.summary.lower().find)))
    return _phrase(words, report)


def _phrase(words: Sequence[str], report: Report) -> _Phrase:
    return _Phrase(" ".join(words), frozenset(keyword_stems(words, report.summary)))
