"""Reports that tell of more than one day, place or incident."""

from datetime import date

import pytest

from tocsin.facts.dates import choose_day
from tocsin.facts.place_names import fold
from tocsin.facts.places import ArticlePlaces
from tocsin.facts.tolls import read_toll

FRIDAY = date(2026, 3, 6)


@pytest.mark.parametrize(
    ("text", "days_back"),
    [
        ("Mourners met after Friday prayers to bury the victims of Wednesday's bombing.", 2),
        ("Six were released on Friday, a day after police cleared their sit-in.", 1),
        ("A judge on Friday freed six men held in a raid the day before.", 1),
        ("Four were arrested on Friday over the mob killing on Thursday.", 1),
        ("Two held over lynching | They were found on Friday. | A mob killed him on Tuesday.", 3),
        ("Toll rises | A man on a ventilator since Monday died on Friday.", 4),
        ("La policía cifró este viernes en 12 los heridos en los choques de anoche.", 1),
        ("Mourners met on Friday after a drone attack the night before.", 1),
        ("LIMA, March 6 - Gunmen killed three on Thursday.", 1),
        ("Quito, 6 mar.- Un ataque dejó dos muertos el jueves.", 1),
        ("The toll from a blast climbed to 26 on Friday, two days after the attack.", 2),
        # The later day has an incident of its own.
        ("Thousands protested on Friday against Wednesday's killing of a student.", 0),
        ("A bomb killed two on Friday, a day after a raid on the town.", 0),
        ("Four suspects died on Friday. | Gunmen attacked a bank on Tuesday.", 0),
        ("Toll rises to nine | Nine died on Friday. | A bomb hit a bus on Monday.", 0),
        ("Police arrested an editor on Friday. | His column appeared on Tuesday.", 0),
    ],
)
def test_the_day_is_the_incidents(text, days_back):
    day, _ = choose_day(text.split(" | "), FRIDAY)
    assert (FRIDAY - day.date).days == days_back


@pytest.mark.parametrize(
    ("text", "killed"),
    [
        ("Blast kills 3 | Three died at a mosque, where 18 were killed in 2023.", 3),
        ("Raid kills 3 | Three died. | A similar strike killed 20 last month.", 3),
        ("Raid kills 3 | Three died. | It came two days after a strike killed 11 people.", 3),
        ("Shelling | Two people died on Friday. | Nine people died in a raid on Monday.", 2),
        ("Tiroteio | Dois homens morreram nesta sexta-feira (6). | Na terça, sete morreram.", 2),
        ("Marcha | Recordaron a los 18 muertos de las protestas de enero de 2023.", None),
        ("Un ataque dejó 18 muertos el 3 de enero de 2026.", 18),
        ("Toll | A man died on Friday of his wounds. | Tuesday's bombing killed five people.", 5),
        ("Raid | Five were killed, police said on Friday. | Gunmen killed six on Thursday.", 6),
        ("A second man died on Friday.", 2),
        ("Raid | Gunmen killed nine farmers. | Two more died in hospital.", 11),
        ("Sicarios asesinaron el lunes a cuatro personas.", 4),
        ("Homens mataram nesta terça-feira (3) dois agricultores.", 2),
        ("Third protester dies", 3),
        ("Es la cuarta víctima mortal.", 4),
        ("A second blast killed one person.", 1),
        ("A trader died on Friday, raising the number of dead to two.", 2),
        ("Clash | Four soldiers were killed. | Troops killed nine militants.", 13),
        ("Three guards and two drivers were killed.", 5),
    ],
)
def test_the_toll_is_the_incidents(text, killed):
    count = read_toll(text.split(" | ")).killed
    assert (count and count.value) == killed


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        # Towns of modest size
        ("A Russian drone struck a van in central Kherson.", "UA.08 kherson"),
        ("Jets bombed a school on the western edge of Pakokku.", "MM.15 pakokku"),
        ("Farmers marched in the southern city of Choluteca.", "HN.02 ciudad choluteca"),
        ("A drone fell close to Erbil's airport.", "IQ.11 erbil"),
        ("Militia took control of Namhkam, in northern Shan State.", "MM.11 namhkam"),
        ("Uma mina destruiu um camião à saída de Gao, no norte do Mali.", "ML.09 gao"),
        ("Mexico sent 200 soldiers to Apatzingan.", "MX.16 apatzingan"),
        ("Talks ended in the Omani capital.", "OM.06 muscat"),
        ("BEIRUT (Wire) - A car bomb hit Manbij.", "SY.09 manbij"),
        ("Gunmen killed two in Parachinar.", "PK.03 parachinar"),
        ("Refugees marched in Cox's Bazar.", "BD.84 coxs bazar"),
        ("Raid on Katsina village | Gunmen struck near Funtua.", "NG.24 funtua"),
        # Not the scene
        ("Rebels in Myanmar blocked the Mandalay highway.", "MM"),
        ("Troops in Lebanon closed Syria Street.", "LB"),
        ("Crowds stood outside Madison Square Garden.", ""),
        ("Pickets stood at John F. Kennedy Airport.", ""),
        ("Two of those shot in Nigeria died at the teaching hospital in Gombe.", "NG"),
        ("Two died when a shell hit a hospital in Gombe.", "NG.55 gombe"),
        ("Two Pakistani guards are on ventilators in Peshawar.", "PK"),
        ("Sit-in | Students sat down. | It rained. | They left. | One cited Puerto Rico.", ""),
        # Namesakes
        ("Miles marchan en Córdoba para reclamar a la Junta de Andalucía.", "ES.51 cordoba"),
        ("Marchan en Córdoba | Exigen justicia al fiscal de Veracruz.", "MX.30 cordoba"),
        ("Mob kills man in Aurangabad | Bihar police held two.", "IN.34 aurangabad"),
        ("Nurses rally in Portland | Maine's governor met them.", "US.ME portland"),
        ("Blast in Bijapur | Two died in Bijapur, Chhattisgarh.", "IN.37 bijapur"),
        ("Los estibadores cortan un puente en Cádiz.", "ES.51 cadiz"),
        ("Detienen a un alcalde en Morelos.", "MX.17"),
        # A dateline needs the story's support
        ("Marchers drenched | PATNA: Police used water cannon at a crossing.", "IN"),
        ("Patna teachers drenched | PATNA: Police used water cannon.", "IN.34 patna"),
        ("Homes razed | ACCRA - City authorities razed 90 homes.", "GH.01 accra"),
        ("Moscow weighs reply | Officials gave no details.", "RU"),
    ],
)
def test_the_place_is_the_incidents(text, expected):
    sentences = text.split(" | ")
    found = ArticlePlaces(sentences).locate(range(min(len(sentences), 3)))
    place = found and found[0]
    brief = f"{place.region or place.country} {fold(place.town or '')}" if place else ""
    assert brief.strip() == expected
