from pathlib import Path

import pytest

from tocsin.facts import gazetteer_build
from tocsin.facts.gazetteer import Kind, capital, continues, ensure_index, lookup, word_frequency
from tocsin.facts.place_names import fold, sound
from tocsin.facts.place_words import DATA


def test_spellings_share_a_key() -> None:
    assert fold("São  Paulo") == fold("SAO-PAULO")
    assert fold("St. Louis") == fold("Saint Louis")
    assert fold("मुम्बई") == fold("मुंबई")
    assert sound(fold("मुज़फ़्फ़रपुर")) == sound("muzaffarpur")


def test_namesakes_come_largest_first() -> None:
    towns = [entry for entry in lookup("tripoli") if entry.kind is Kind.TOWN]
    assert [town.country for town in towns[:2]] == ["LY", "LB"]


def test_prefixes_words_and_capitals() -> None:
    assert continues("buenos") and not continues("buenos aires zzz")
    assert word_frequency("mobile", "en") > word_frequency("nakuru", "en") == 0
    nairobi = capital("KE")
    assert nairobi and nairobi.name == "Nairobi"


def test_every_alias_finds_its_place() -> None:
    """Fails when a new release of the data renames a place that an alias refers to."""
    lost = []
    for line in (DATA / "place_aliases.txt").read_text("utf-8").splitlines():
        if line[:1].isalpha():
            kind, country, _, names = (part.strip() for part in line.split("|"))
            name = names.split(",")[0]
            key = name if name.isupper() or name.startswith("@") else fold(name)
            if (Kind[kind.upper()], country) not in {(e.kind, e.country) for e in lookup(key)}:
                lost.append(line)
    assert not lost


def test_a_failed_build_leaves_nothing(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    def fail(draft: Path) -> None:
        draft.write_text("half")
        raise OSError("disk full")

    monkeypatch.setattr(gazetteer_build, "build", fail)
    with pytest.raises(OSError, match="disk full"):
        ensure_index(tmp_path / "places.sqlite")
    assert not list(tmp_path.iterdir())


def test_the_index_is_built_once(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    path = tmp_path / "new" / "places.sqlite"
    for content in ("first", "second"):
        monkeypatch.setattr(gazetteer_build, "build", lambda d, text=content: d.write_text(text))
        ensure_index(path)
    assert path.read_text() == "first"
