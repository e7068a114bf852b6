"""The vocabulary of casualty reports. Each kind of word has a one-letter tag.

"Gunmen killed at least five farmers and wounded two" is `QkNQCvN`, so a rule of grammar is a
short regular expression.

Entries are parted by spaces, `_` joins the words of a phrase, and `a/b` is `a` and `ab`.
"""

from tocsin.facts.wording import phrases

NUMBER = "N"  # one that could count people
PERSON, PEOPLE = "P", "Q"
NAME, WORD = "n", "w"  # any unlisted word, with and without a capital
SKIP = "_"  # filler, which is dropped


def _expand(listing: str) -> list[str]:
    forms = []
    for entry in phrases(listing):
        stem, *endings = entry.split("/")
        forms += [stem, *(stem + ending for ending in endings)]
    return forms


def _plurals(noun: str) -> list[str]:
    """Every plural that the noun could have in its script; the wrong ones never occur in text."""
    if not noun.isascii():
        return [noun + "ों", noun[:-1] + "ियों", noun + "ओं", noun + "एं"]
    endings = {"man": "men", "ild": "ildren", "fe": "ves", "l": "is", "m": "ns", "y": "ies"}
    irregular = [noun.removesuffix(old) + new for old, new in endings.items() if noun.endswith(old)]
    return [noun + "s", noun + "es", *irregular]


# People on different sides cannot be the same people, so their counts add up.
_PERSONS = {
    "forces": """soldier policeman policewoman officer constable cop guard peacekeeper serviceman
        trooper marine gendarme jawan sailor sergeant colonel lieutenant soldado policía policial
        militar agente uniformado suboficial carabinero guardia जवान सैनिक सिपाही पुलिसकर्मी
        सुरक्षाकर्मी दरोगा""",
    "fighters": """militant insurgent rebel terrorist gunman attacker assailant bomber jihadist
        separatist perpetrator shooter suspect bandit guerrilla militiaman maoist extremist
        guerrillero rebelde terrorista atacante sicario insurgente suspeito criminoso yihadista
        आतंकी आतंकवादी नक्सली उग्रवादी माओवादी हमलावर बदमाश""",
    "civilians": """civilian child villager protester protestor demonstrator student farmer
        bystander resident worshipper pilgrim journalist civil niño niña criança manifestante
        estudiante estudante campesino aldeano morador periodista jornalista नागरिक ग्रामीण किसान
        छात्र प्रदर्शनकारी पत्रकार बच्चा बच्ची""",
    "": """person man woman boy girl baby infant toddler teenager teen youth worker driver member
        leader commander chief official fighter doctor nurse medic teacher priest cleric imam monk
        activist reporter photographer cameraman lawyer judge mayor governor politician candidate
        minister lawmaker councillor senator pilot passenger citizen tourist foreigner contractor
        employee hostage prisoner inmate detainee refugee migrant settler miner herder fisherman
        trader businessman shopkeeper vendor labourer laborer volunteer supporter bodyguard agent
        engineer diplomat interpreter aide elder victim wife husband son daughter mother father
        brother sister relative pedestrian tribesman passerby firefighter paramedic operative
        himself herself ranger knifeman guardsman sheikh advogado abogado
        palestinian israeli american persona hombre mujer joven menor adolescente bebé líder
        trabajador obrero jornalero conductor alcalde concejal activista dirigente maestro profesor
        comerciante vecino pasajero indígena hijo hija esposa universitario universitaria pessoa
        homem mulher jovem menino menina idoso idosa trabalhador motorista vereador prefeito
        ativista professor passageiro filho filha agricultor integrante miembro membro víctima
        vítima व्यक्ति युवक युवती महिला मज़दूर शख़्स नेता कार्यकर्ता चालक यात्री अधिकारी शिक्षक""",
}
_PLURALS = {
    "forces": "troops personnel forces efectivos",
    "civilians": "बच्चे बच्चों",
    "": "people others staff them लोग लोगों",
}

_TAGS = {
    # Verbs whose victims follow. Here and in each pair below: first death, then injury.
    "K": """kill/s killing_of murders assassinate/s execute/s behead/s massacres slays lynches
        guns_down gun_down gunning_down shoot_dead shoots_dead shooting_dead killing murdering
        executing beheading assassinating fatally_shoot/s fatally_stab/s
        fatally_wounds death_of deaths_of lives_of
        claims_the_life_of claimed_the_life_of
        assassination_of murder_of bodies_of mata/n/m/ron/ram/ndo mató matou asesina/n/ron
        asesinó assassina/m/ram assassinou abate/m abatió abatieron muerte_de muerte_a morte_de
        vida_de vida_a asesinato_de assassinato_de até_à_morte matar_a""",
    "W": """injure/s injuring wound/s wounding hurts hurting injuries_to hiere/n hirió hirieron
        hiriendo fere/m feriu feriram ferindo""",
    # Participles, whose victims may stand on either side.
    "k": """killed murdered assassinated executed beheaded massacred lynched slain shot_dead
        gunned_down fatally_shot fatally_stabbed fatally_wounded fatally_injured martyred
        muere/n murió murieron fallece/n falleció fallecieron morre/m/u/ram
        muerto/s muerta/s morto/s morta/s asesinado/s asesinada/s assassinado/s assassinada/s
        fallecido/s fallecida/s abatido/s ejecutado/s executado/s linchado/s""",
    "v": """injured wounded hurt herido/s herida/s ferido/s ferida/s lesionado/s lesionada/s
        baleado/s baleada/s""",
    # Words whose victims come first.
    "D": """dead die/s/d to_death death/s fatalities fatality lives lost_their_lives
        lose_their_lives
        lost_his_life lost_her_life perish/ed succumbed succumbs bodies muertes mortes
        víctimas_mortales víctima_mortal víctimas_fatales vítimas_fatais vítimas_mortais cadáveres
        perdieron_la_vida perdió_la_vida sin_vida perderam_a_vida मौत/ें मृत्यु हत्या मारे_गए मारे_गये
        मारा_गया मारी_गई मारी_गईं मार_गिराया मार_गिराए मार_डाला मार_दिया ढेर शहीद मरे
        जान_गई जान_चली दम_तोड़ा दम_तोड़""",
    "I": "injuries injury con_heridas com_ferimentos ferimentos lesiones घायल ज़ख़्मी चोटिल",
    # Either harm, as in "no casualties".
    "H": "casualties casualty victims víctimas vítimas हताहत",
    # Running totals.
    "T": """toll death_toll death_count number_of_dead number_of_deaths number_of_people_killed
        number_of_killed number_killed número_de_muertos cifra_de_muertos
        balance_de_muertos saldo_de_muertos
        número_de_fallecidos cifra_de_fallecidos número_de_mortos número_de_mortes
        मरने_वालों_की_संख्या मृतकों_की_संख्या मृतक_संख्या मौत_का_आंकड़ा""",
    "J": """injury_toll number_of_injured number_of_wounded number_of_people_injured
        número_de_heridos cifra_de_heridos número_de_feridos घायलों_की_संख्या""",
    # Other fates, which take their own numbers.
    "X": """arrested detained abducted kidnapped missing displaced captured rescued freed released
        held taken evacuated trapped hospitalized hospitalised destroyed damaged survived survive/s
        escaped fled flee surrender/ed charged sentenced jailed detenido/s detenida/s
        desaparecido/s secuestrado/s desplazado/s preso/s detido/s sequestrado/s गिरफ़्तार
        लापता अगवा""",
    # Linking verbs.
    "B": """is are was were be been being has have had get/s got fue fueron es son
        han ha sido
        resulta/n/ron resultó quedó quedaron foi foram são fica/m/ram ficou suffer/s/ed sustain/ed
        sufrieron sufrió sofreram sofreu reported confirmed feared believed found
        pronounced declared left to_have said_to""",
    # Verbs of saying.
    "S": "said say/s told according dijo informó según disse informou segundo",
    # Vague numbers.
    "V": """dozens scores hundreds thousands tens several many some multiple numerous few number_of
        a_number_of an_unknown_number_of an_unspecified_number_of
        decenas docenas cientos centenares varios varias muchos numerosos dezenas centenas milhares
        muitos diversos कई दर्जनों सैकड़ों हज़ारों अनेक कुछ""",
    # Zero.
    "Z": """no_1 nobody none without sin sem nadie ningún ninguna ninguém nenhum/a no_hubo no_hay
        no_dejó no_deja no_se_registraron no_se_reportaron não_houve não_há não_deixou कोई किसी""",
    # Articles, indefinite and definite, and conjunctions.
    "A": "an another his her their its su otro otra outro outra seu sua",
    "E": "the el la los las os o",
    "C": "and as_well_as along_with plus y e और व तथा एवं",
    "O": "or nor ni nem ou",
    # A part of the number before it follows.
    "L": """including includes included among_them of_them of_whom mostly incluido/s incluida/s
        incluyendo entre_ellos entre_ellas incluindo entre_eles entre_elas sendo inclusive""",
    # The number before it is a part of what follows.
    "M": "among amongst entre समेत सहित",
    # "Of", and the other prepositions.
    "F": "of from de del da do das dos के की का",
    "R": """in on at near by with for to into during outside inside across against over about
        between aboard en em na no nas nos con com por para a al ao contra durante में पर से को""",
    # Marks the doer in Hindi.
    "G": "ने",
    # A new clause starts.
    "c": """when after as while which who that where but before because amid following whose
        cuando tras que mientras pero donde quando após enquanto mas onde जबकि जिसमें जिससे जिनमें
        लेकिन कि बाद""",
    ",": ", ( )",
    ".": ". ; : ! ?",
    # A number right before one of these measures something else.
    "U": """year/s month/s week/s day/s hour/s minute/s time/s km kms kilometre/s kilometer/s mile/s
        metre/s meter/s feet kg mm percent per % am pm a.m. p.m. dollars euros rupees billion año/s
        día/s hora/s meses semanas veces vezes kilómetros quilômetros metros dólares pesos reais
        साल वर्ष वर्षीय दिन घंटे बजे किलोमीटर किमी रुपये प्रतिशत""",
    # Things and animals, which are counted too but are no victims.
    "Y": """attack/s bomb/s bombing/s blast/s explosion/s airstrike/s strike/s raid/s shooting/s
        clash/es incident/s ambush rocket/s missile/s drone/s shell/s mine/s landmine/s grenade/s
        car/s vehicle/s truck/s bus/es tank/s helicopter/s plane/s boat/s house/s home/s building/s
        village/s town/s city cities district/s province/s state/s area/s school/s mosque/s
        church/es protest/s case/s fire operation/s bill deal plan talks hope/s economy business/es
        animal/s cow/s cattle livestock sheep goat/s horse/s dog/s camel/s elephant/s bird/s
        chickens pigs donkey/s ataque/s atentado/s bomba/s explosión explosão tiroteo tiroteio
        enfrentamiento/s confronto/s protesta/s protesto/s operación operação casa/s coche/s carro/s
        vehículo/s vaca/s reses animales animais perro/s caballo/s cavalo/s cães cabezas cabeças
        मवेशी मवेशियों गाय/ों पशु/ओं भैंस/ों बकरियों हमले हमलों धमाके धमाकों गांव/ों घर/ों वाहन/ों""",
    SKIP: """at_least more_than up_to as_many_as nearly almost around approximately roughly
        estimated an_estimated a_total_of a_further further additional an_additional other more also
        reportedly allegedly seriously critically severely badly slightly lightly brutally
        accidentally later then now all subsequently al_menos por_lo_menos más_de cerca_de unos
        unas otros otras más también gravemente pelo_menos ao_menos mais_de outros outras mais
        também कम_से_कम से_अधिक से_ज़्यादा करीब अन्य भी गंभीर_रूप_से बुरी_तरह""",
}

TAGS: dict[str, str] = {}
SIDES: dict[str, str] = {}
for _side, _listing in _PERSONS.items():
    for _noun in phrases(_listing):
        _forms = {**dict.fromkeys(_plurals(_noun), PEOPLE), _noun: PERSON}
        TAGS |= _forms
        SIDES |= dict.fromkeys(_forms, _side)
for _side, _listing in _PLURALS.items():
    TAGS |= dict.fromkeys(phrases(_listing), PEOPLE)
    SIDES |= dict.fromkeys(phrases(_listing), _side)
TAGS |= {form: tag for tag, listing in _TAGS.items() for form in _expand(listing)}
