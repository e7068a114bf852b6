"""Words by which a text shows that it goes back to an incident that was reported before."""

import re

from tocsin.facts.wording import any_of, split

_CUES = re.compile(
    " "
    + any_of("""toll rises? rose risen climbs? climbed succumb(?:s|ed)? dies died_(?:of|in_hospital)
    funerals? buri(?:ed|es|als?) mourn(?:s|ed|ers|ing)? vigil responsibility aftermath survivors?
    suspects? inquiry probe charged freed released (?:second|third|fourth|fifth)_day resumed
    sube suben subió asciende ascendió eleva elevó aumenta suman balance sepelio funerales luto
    reivindic[a-z]+ presuntos? sospechosos? liberados? sobe sobem subiu enterro velório suspeitos?
    बढकर बढी संख्या दम_तोड[^_]* अंतिम_संस्कार ज़िम्मेदारी आरोपी आरोपियों""")
    + " "
)
_COMPARISON = re.compile(
    r"\b(?:echo(?:ed|es|ing)|reminiscent|evok(?:ed|es|ing)|(?:revived|back) memories"
    r"|recuerda al?|relembra|faz lembrar)\b"
)


def is_comparison(sentence: str) -> bool:
    """Whether it likens the news to an earlier incident, whose place and toll it then gives."""
    return bool(_COMPARISON.search(sentence))


def is_follow_up(text: str) -> bool:
    return bool(_CUES.search(f" {' '.join(split(text)).lower()} "))
