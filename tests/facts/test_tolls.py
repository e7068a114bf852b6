import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tocsin.facts.toll_words import TAGS
from tocsin.facts.tolls import Count, Toll, read_toll

# Sentences are parted by " | ".
CASES = [
    ("A market bomb in Baidoa killed three people today.", 3, None),
    ("The toll from the Baidoa market bombing rose to six; 20 were hurt.", 6, 20),
    ("The toll rose from 11 to 19.", 19, None),
    ("Death toll in Kano blast climbs to 19, 40 injured", 19, 40),
    ("A policeman and two civilians were killed.", 3, None),
    ("A guard, a driver and two traders were killed in the raid.", 4, None),
    ("The shell killed 12, including three children.", 12, None),
    ("The shell killed 12, including three children, and wounded 30.", 12, 30),
    ("The shell killed 12, including three children, and 30 were hurt.", 12, 30),
    ("Nine people, including a nurse and two boys, were injured.", None, 9),
    ("Two constables among five injured", None, 5),
    ("A mine went off, killing five and wounding 20.", 5, 20),
    ("Two killed five hurt in Jos clash", 2, 5),
    ("Blast kills five, 20 injured", 5, 20),
    ("2 Dead, 14 Injured As Mob Storms Court", 2, 14),
    ("Two gunmen killed five worshippers.", 5, None),
    ("The raid killed two people, a police spokesman said.", 2, None),
    ("The raid killed three people, a man and two boys.", 3, None),
    ("Three of the 10 guards were killed.", 3, None),
    ("Two guards of the minister were killed.", 2, None),
    ("A journalist was shot dead outside her home.", 1, None),
    ("Journalist shot dead in Quetta", 1, None),
    ("Ana Ruiz, 34, was killed by a stray bullet.", 1, None),
    ("A 19-year-old student died after police opened fire.", 1, None),
    ("One man died and another was wounded.", 1, 1),
    ("The attack claimed the lives of twenty-three villagers.", 23, None),
    ("A dozen people were hurt and half a dozen killed.", 6, 12),
    ("At least 1,200 people were killed and two hundred and five injured.", 1200, 205),
    ("No one was hurt.", None, 0),
    ("There were no casualties.", 0, 0),
    ("No one was killed, but four people were hurt.", 0, 4),
    ("There was no immediate word on casualties.", None, None),
    ("Dozens were killed and several injured.", None, None),
    ("Several people were killed, including two children.", None, None),
    ("Gunmen abducted 30 pupils and killed a teacher.", 1, None),
    ("Gunmen killed two and 40 were abducted.", 2, None),
    ("Police arrested 40 people and two officers were injured.", None, 2),
    ("Raiders killed 200 cattle and wounded two herders.", None, 2),
    ("Four were killed 30 km from Gao on 3 March.", 4, None),
    ("GAO, Mali (Wire) - Two women were killed.", 2, None),
    ("Crowds marched over the killing of two farmers.", None, None),
    ("Raid kills 10 | Eight traders died. | Two guards were also killed.", 10, None),
    ("The army claims to have killed 80 rebels.", 80, None),
    ("The jet crashed, killing both pilots.", 2, None),
    ("A bomb hit the car, killing her and four others.", 5, None),
    ("A court sentenced five men to death.", None, None),
    ("Senate kills a bill on fuel prices", None, None),
    ("They threatened to kill 20 hostages.", None, None),
    ("More than 4,000 people have been killed since 2021.", None, None),
    ("Mines have killed 80 people so far this year.", None, None),
    ("A bomb killed 12, the deadliest attack since 2015.", 12, None),
    ("In the worst attack since 2015, gunmen killed 12.", 12, None),
    ("Five were hurt on the anniversary of a raid that killed 90.", None, 5),
    ("Gunmen killed four herders last week.", 4, None),
    ("Bomb kills 5 | Five people were killed by a bomb on Monday.", 5, None),
    ("Bomb kills 5 | At least seven people were killed, medics said.", 7, None),
    ("Four soldiers were killed. | Nine militants died in the fighting.", 13, None),
    (
        "Four soldiers killed | Four troops and nine rebels died. | Nine rebels were killed.",
        13,
        None,
    ),
    ("Ten people were killed. | Two attackers were also killed.", 12, None),
    ("A bomb killed four. | In 2019, a blast there killed 30.", 4, None),
    ("A bomb killed four. | Last month an ambush killed 30.", 4, None),
    ("Toll rises to 19 | Officials had put the toll at 11.", 19, None),
    ("A bomb killed 19. | Officials revised the death toll to 11.", 11, None),
    ("Once the crowd left, police found a man dead.", 1, None),
    ("Once muertos y treinta y dos heridos en Cali", 11, 32),
    ("Mueren dos policías y un civil en una emboscada", 3, None),
    ("El ataque dejó 1.200 muertos, entre ellos 40 niños.", 1200, None),
    ("El número de muertos subió de 11 a 19.", 19, None),
    ("No hubo heridos.", None, 0),
    ("Sobe para 15 o número de manifestantes mortos", 15, None),
    ("Ataque deixa duas pessoas mortas e vinte e três feridas", 2, 23),
    ("Um dos manifestantes foi morto no confronto.", 1, None),
    ("Ninguém ficou ferido.", None, 0),
    ("धमाके में १२ लोगों की मौत, बीस घायल", 12, 20),
    ("दो बच्चों समेत पांच लोग मारे गए।", 5, None),
    ("मरने वालों की संख्या 11 से बढ़कर 19 हो गई।", 19, None),
    ("एक किसान को उग्रवादियों ने घायल कर दिया।", None, 1),
    ("कोई हताहत नहीं हुआ।", 0, 0),
]


@pytest.mark.parametrize(("text", "killed", "injured"), CASES)
def test_reads_the_toll(text: str, killed: int | None, injured: int | None) -> None:
    toll = read_toll(text.split(" | "))
    assert [count and count.value for count in (toll.killed, toll.injured)] == [killed, injured]


def test_names_the_sentence_of_each_count() -> None:
    toll = read_toll(["Blast at market", "It killed three.", "Eight were hurt."])
    assert toll == Toll(Count(3, 1), Count(8, 2))


WORDS = st.sampled_from([*TAGS, *["3", "12", "2019", "and", ",", "killed", "-", "half"] * 40])


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.text() | st.lists(WORDS, max_size=15).map(" ".join), max_size=3))
def test_any_text_gives_a_valid_toll(sentences: list[str]) -> None:
    toll = read_toll(sentences)
    for count in filter(None, (toll.killed, toll.injured)):
        assert count.value >= 0
        assert 0 <= count.sentence < len(sentences)


@pytest.mark.parametrize(
    "piece", ["9", "1,", "a.", "two men and ", "5 killed, ", "toll ", "including a ", "hundred "]
)
def test_repetition_does_not_stall(piece: str) -> None:
    start = time.process_time()
    read_toll([piece * 5000 + " killed"])
    assert time.process_time() - start < 2
