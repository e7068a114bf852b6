import time
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tocsin.facts.dates import Day, choose_day, read_day

WEDNESDAY = date(2026, 3, 4)

EXACT = {
    "2026-03-04": [
        "Teachers marched on Wednesday.",
        "Jets bombed a depot near Omdurman overnight.",
        "A bomb went off this morning.",
        "Police said on Wednesday that five were held.",
    ],
    "2026-03-03": [
        "NAIROBI, March 4 (Wire) - Gunmen fought troops on Tuesday.",
        "The march was broken up yesterday.",
        "Shops burned last night.",
        "Shells fell overnight on Tuesday.",
        "The funeral came a day after gunmen raided the town.",
        "Nurses marched on Tuesday, a day after talks failed.",
        "After Monday's raid, traders marched on Tuesday.",
        "Nurses marched on Tuesday and will march again on Friday.",
        "Riots broke out on 3 March.",
        "Riots broke out on March 3rd, 2026.",
        "Professores protestaram nesta terça-feira (3).",
        "Los mineros marcharon el 3 de marzo.",
        "मंगलवार को किसानों ने प्रदर्शन किया।",
        "किसानों ने कल प्रदर्शन किया।",
        "३ मार्च को झड़प हुई।",
    ],
    "2026-03-02": [
        "Police said on Wednesday that the attack on Monday killed five.",
        "Police said Monday's attack killed five.",
        "Police spoke out, officials said on Tuesday, a day after the raid.",
        "Los mineros marcharon este lunes.",
        "O ato ocorreu anteontem.",
        "O ato ocorreu na segunda.",
        "पुलिस ने बुधवार को बताया कि सोमवार को हमला हुआ।",
    ],
    "2026-03-01": ["The raid was three days ago.", "Marcharon el domingo.", "Fue hace tres días."],
    "2026-02-25": ["They marched last Wednesday.", "They marched on 25/02/2026."],
    "2026-02-24": ["They marched on Tuesday last week."],
    "2025-12-30": ["The depot was shelled on Dec. 30."],
}
INEXACT = {
    "2026-02-28": ["Clashes broke out over the weekend."],
    "2026-02-25": ["They marched last week.", "Marcharon la semana pasada."],
    "2026-02-15": ["A raid last month killed four.", "They protested against fees last month."],
    "2025-11-15": ["A raid in November killed four.", "Em novembro, houve um ataque."],
    "2025-07-02": ["A raid last year killed four.", "पिछले साल यहां हमला हुआ था।"],
    "2024-03-04": ["The town fell two years ago."],
    "2023-12-15": ["The town was shelled in December 2023."],
    "2019-07-02": [
        "An attack in 2019 killed 30.",
        "The 2019 bombing killed 30.",
        "2019 में हमला हुआ।",
    ],
}
UNDATED = [
    "Thousands have died since 2021.",
    "It was the worst riot since 2015.",
    "Farmers marched against a 2019 law.",
    "Farmers marched against a law passed in 2019.",
    "The march drew in 2000 people.",
    "Nurses will march on Friday.",
    "Nurses to strike on Friday",
    "A rally is planned for next Friday.",
    "The rally is on March 10.",
    "Unions called for a strike on Friday.",
    "Los mineros marcharán el viernes.",
    "O ato será na sexta-feira (6).",
    "किसान कल प्रदर्शन करेंगे।",
    "About 20 may have fled as 30 march to the gate.",
    "25 March Against Pay Cuts",
    "Thousands join in May Day rally",
    "É a segunda vez que protestam.",
    "Hubo disturbios en Santo Domingo.",
    "Domingo Pérez fue detenido.",
    "They marched on 02/01/2026.",
    "They marched on 31 February.",
]


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        (sentence, Day(date.fromisoformat(day), exact))
        for exact, cases in [(True, EXACT), (False, INEXACT)]
        for day, sentences in cases.items()
        for sentence in sentences
    ],
)
def test_reads_the_day(sentence: str, expected: Day) -> None:
    assert read_day(sentence, WEDNESDAY) == expected


@pytest.mark.parametrize("sentence", UNDATED)
def test_leaves_a_sentence_undated(sentence: str) -> None:
    assert read_day(sentence, WEDNESDAY) is None


@pytest.mark.parametrize(
    ("text", "day", "index"),
    [
        ("Raid kills 5 | Five died, police said on Wednesday. | It came on Monday.", "03-02", 2),
        (
            "Raid kills 5 | Five died, police said on Tuesday. | A raid in 2019 killed 9.",
            "03-03",
            1,
        ),
        ("Raid kills 5 | Gunmen struck on Tuesday. | Troops arrived on Wednesday.", "03-03", 1),
        ("Riot at jail | It raged over the weekend. | A wing burned on Sunday.", "03-01", 2),
        ("Raid kills 5 | Police said on Tuesday that a raid last month killed five.", "02-15", 1),
    ],
)
def test_chooses_the_incidents_day(text: str, day: str, index: int) -> None:
    chosen = choose_day(text.split(" | "), WEDNESDAY)
    assert chosen is not None
    assert (chosen[0].date.isoformat(), chosen[1]) == (f"2026-{day}", index)


def test_background_alone_gives_no_day() -> None:
    assert choose_day(["Raid kills 5", "Five died.", "A raid in 2019 killed 9."], WEDNESDAY) is None


WORDS = sorted({word for cases in (EXACT | INEXACT).values() for s in cases for word in s.split()})
KNOWN = [sentence for cases in [*EXACT.values(), *INEXACT.values()] for sentence in cases]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text() | st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join), st.dates())
def test_no_day_is_later_than_publication(sentence: str, published: date) -> None:
    chosen = choose_day([sentence], published)
    assert chosen is None or chosen[0].date <= published


@pytest.mark.parametrize("published", [date.min, date.max])
def test_the_ends_of_the_calendar(published: date) -> None:
    for sentence in KNOWN:
        day = read_day(sentence, published)
        assert day is None or day.date <= published


@pytest.mark.parametrize(
    "piece", ["9", "1,", "a.", "said on ", "Monday ", "3 March ", "called for "]
)
def test_repetition_does_not_stall(piece: str) -> None:
    start = time.process_time()
    read_day(piece * 3000 + " on Monday", WEDNESDAY)
    assert time.process_time() - start < 2
