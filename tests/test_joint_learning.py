"""What documents, logs, labels and synonyms teach the joint strategy."""

import json
import random

import pytest
import spacy
from spacy.util import registry

from spacy_relsurf.detect.protocols import Evidence
from spacy_relsurf.errors import RelsurfError
from spacy_relsurf.training import train, update

SYLLABLES = ["ka", "lo", "mi", "ru", "ze", "vo", "tan", "bex", "qui", "dor"]


@pytest.fixture(scope="module")
def ships():
    rng = random.Random(0)
    words = sorted({"".join(rng.sample(SYLLABLES, 4)).title() for _ in range(200)})
    rng.shuffle(words)
    return [
        {
            "ship": words[i],
            "builder": f"{words[60 + i % 20]} Yard",
            "owner": f"{words[80 + i % 20]} Line",
            "cargo": words[100 + i % 20] if i < 30 else "",
            "value": f"${i + 10} million",
            "upkeep": f"${i + 100} thousand",
        }
        for i in range(60)
    ]


@pytest.fixture
def trained(tmp_path, ships):
    table = tmp_path / "ships.csv"
    table.write_text("\n".join(",".join(row) for row in [ships[0], *map(dict.values, ships)]))

    def with_files(output=None, **files):
        paths = {}
        for setting, lines in files.items():
            is_json = isinstance(lines[0], dict)
            paths[setting] = tmp_path / f"{setting}.{'jsonl' if is_json else 'txt'}"
            paths[setting].write_text("\n".join(map(json.dumps if is_json else str, lines)))
        return train([table], output, **paths)

    return with_files


def answers(nlp, question):
    return nlp(question)._.relsurf_answers


def test_the_log_teaches_a_word_by_the_names_beside_it(trained, ships):
    log = [f"which ships did {ship['builder']} weld" for ship in ships[:20]]
    log += [f"which ships does {ship['owner']} charter" for ship in ships[:20]]
    log += [f"value of {ship['ship']}" for ship in ships]
    question = f"who welded {ships[40]['ship']}"
    assert answers(trained(), question) == []
    nlp = trained(questions=log)
    assert answers(nlp, question.replace("who", "what")) == [ships[40]["builder"]]
    assert answers(nlp, f"what charters {ships[40]['ship']}") == [ships[40]["owner"]]


def test_a_consistent_log_overrules_a_weak_guess(trained, ships):
    question = f"carrier of {ships[40]['ship']}"
    log = [f"ships with {ship['owner']} as carrier" for ship in ships[:20]]
    log += [f"value of {ship['ship']}" for ship in ships]
    assert "ship.owner" not in trained()(question)._.relsurf_relations
    assert answers(trained(questions=log), question) == [ships[40]["owner"]]


def test_the_log_teaches_a_word_by_the_facts_that_its_subjects_have(trained, ships):
    log = [f"what is aboard {ship['ship']}" for ship in ships[:25]]
    log += [f"value of {ship['ship']}" for ship in ships]
    assert answers(trained(questions=log), f"what is aboard {ships[28]['ship']}") == [
        ships[28]["cargo"]
    ]


def test_one_often_asked_name_teaches_nothing(trained, ships):
    log = [f"{opening} ships did {ships[0]['builder']} weld" for opening in ("which", "what")] * 50
    log += [f"value of {ship['ship']}" for ship in ships]
    assert answers(trained(questions=log), f"what welded {ships[1]['ship']}") == []


def test_documents_teach_the_words_beside_names_and_values(trained, ships):
    texts = [
        {
            "title": ship["ship"],
            "text": "{ship} was riveted by {builder}. It auctioned for {value}.".format(**ship),
        }
        for ship in ships[:40]
    ]
    nlp, ship = trained(snippets=texts), ships[50]
    assert answers(nlp, f"what riveted {ship['ship']}") == [ship["builder"]]
    assert answers(nlp, f"what was {ship['ship']} auctioned for") == [ship["value"]]


def test_a_word_past_an_and_is_no_cue_for_the_other_value(trained, ships):
    sentence = "It auctioned {value} and guzzled {upkeep}."
    texts = [{"title": ship["ship"], "text": sentence.format(**ship)} for ship in ships[:40]]
    nlp, ship = trained(snippets=texts), ships[50]
    assert answers(nlp, f"what has {ship['ship']} guzzled") == [ship["upkeep"]]
    assert answers(nlp, f"what was {ship['ship']} auctioned for") == [ship["value"]]


def test_labels_teach_cues_and_labels_that_the_graph_lacks(trained, ships):
    labels = [
        {"text": f"who rigged {s['ship']}", "relations": ["ship.builder", "ship.name"]}
        for s in ships[:8]
    ]
    labels += [
        {"text": f"photo of {s['ship']}", "relations": ["ship.photo", "ship.name"]}
        for s in ships[:8]
    ]
    nlp, name = trained(labels=labels), ships[50]["ship"]
    assert nlp(f"who rigged {name}")._.relsurf_relations == ["ship.builder", "ship.name"]
    assert nlp(f"photo of {name}")._.relsurf_relations == ["ship.name", "ship.photo"]
    assert nlp(f"value of {name}")._.relsurf_relations == ["ship.name", "ship.value"]


def test_synonyms_and_blocks_survive_an_update(trained, ships, tmp_path):
    first, second = ships[0], ships[1]
    rules = [
        "# for the harbour office",
        "laid down by => builder",
        "hull => ship",
        f"the old lady => {first['ship']}",
        f"{second['ship']} => !",
        "worth => !ship.value",
        "ahoy => !",
    ]
    trained(tmp_path / "model", synonyms=rules)
    update(tmp_path / "model", [tmp_path / "ships.csv"])
    nlp = spacy.load(tmp_path / "model")
    assert answers(nlp, "ahoy what was the old lady laid down by") == [first["builder"]]
    assert first["ship"] in answers(nlp, f"which hull was laid down by {first['builder']}")
    assert not nlp(f"value of {second['ship']}").spans["relsurf"]
    assert "ship.value" not in nlp(f"worth of {first['ship']}")._.relsurf_relations
    assert "ship.value" in trained()(f"worth of {first['ship']}")._.relsurf_relations


@pytest.mark.parametrize(
    ("rule", "message"),
    [("hull = ship", "line 1.*=>"), ("maker => bilder", "line 1.*ship.builder")],
)
def test_a_bad_rule_names_its_line_and_the_remedy(trained, rule, message):
    with pytest.raises(RelsurfError, match=message):
        trained(synonyms=[rule])


class Jargon:
    def __call__(self, doc):
        return [Evidence(t.i, t.i + 1, {"film.director": 1.0}) for t in doc if t.text == "helmed"]

    def initialize(self, data):
        pass

    def to_state(self):
        return {}


def test_a_third_partys_source_is_evidence_for_the_reading(films_csv):
    registry.misc.register("test.Jargon.v1", func=Jargon)
    sources = {"names": "gazetteer", "jargon": {"@misc": "test.Jargon.v1"}}
    nlp = spacy.blank("en")
    nlp.add_pipe("relsurf_enrich", config={"sources": sources}).initialize(graph=films_csv)
    assert nlp("who helmed iron tide")._.relsurf_relations == ["film.director", "film.name"]


def test_a_long_text_is_read_in_windows(films_csv):
    doc = train([films_csv], answer=False)(
        "filler words go here . " * 40 + "who directed iron tide"
    )
    assert [(span.start, span.kb_id_) for span in doc.spans["relsurf"] if span.kb_id_] == [
        (202, "Iron Tide")
    ]


@pytest.fixture(scope="module")
def german(tmp_path_factory):
    table = tmp_path_factory.mktemp("de") / "Weine.csv"
    table.write_text(
        "Wein;Winzer;Rebsorte;Jahrgang;Preis\n"
        "Morgenröte;Jürgen Maß;Riesling;2015;12,50 €\n"
        "Steiler Zahn;Anna Köhler;Riesling;2019;8,90 €\n"
        "Alte Mühle;Anna Köhler;Silvaner;2021;21,00 €\n",
        "utf-8",
    )
    return train([table], lang="de")


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Wer ist der Winzer von Morgenröte?", ["Jürgen Maß"]),
        ("welche weine sind von anna kohler", ["Alte Mühle", "Steiler Zahn"]),
        ("was kostet alte mühle", ["21,00 €"]),
        ("wie viele weine hat anna köhler", ["2"]),
        ("der billigste riesling", ["Steiler Zahn"]),
        ("weine unter zehn euro", ["Steiler Zahn"]),
        ("weine über 12,60 €", ["Alte Mühle"]),
        ("weine von anna köhler die kein riesling sind", ["Alte Mühle"]),
        ("stell einen wecker", []),
    ],
)
def test_german(german, question, expected):
    assert sorted(answers(german, question)) == expected


def test_a_header_means_its_own_column_before_a_like_one(tmp_path):
    table = tmp_path / "kites.csv"
    table.write_text("kite,price,cost\nTern,$40,$25\nPetrel,$60,$30\n")
    nlp = train([table], answer=False)
    for header in ("price", "cost"):
        assert set(nlp(f"{header} of tern")._.relsurf_relations) == {"kite.name", f"kite.{header}"}


def detector(tmp_path, facts, log=()):
    """Ships, with relations to ports and to what befell them."""
    kinds = {"launch": "port", "wreck": "port", "place_of_death": "port", "cause_of_death": "peril"}
    files = {
        "graph.tsv": [("subject", "relation", "object"), *facts],
        "schema.tsv": [
            ("relation", "subject_type", "object_type"),
            *((name, "ship", kinds[name]) for name in sorted({fact[1] for fact in facts})),
        ],
        "questions.txt": [(question,) for question in log],
    }
    for name, rows in files.items():
        if rows:
            (tmp_path / name).write_text("\n".join(map("\t".join, rows)))
    nlp = train(tmp_path, answer=False)
    return lambda text: {label for label in nlp(text)._.relsurf_relations if ".name" not in label}


def test_a_preposition_picks_the_role_that_it_mostly_introduces(tmp_path, ships):
    names, ports = [ship["ship"] for ship in ships], [ship["cargo"] for ship in ships[:20]]
    shared = "Zebulo"
    facts = [(name, "launch", ports[i % 16]) for i, name in enumerate(names[:56])]
    facts += [(name, "wreck", ports[16 + i % 4]) for i, name in enumerate(names[:54])]
    facts += [(name, "launch", shared) for name in names[56:]]
    facts += [(name, "wreck", shared) for name in names[54:]]
    log = [f"{word} from {port}" for word in ("ships", "a ship", "any") for port in ports]
    log += [f"{noun} of {name}" for noun in ("launch", "wreck") for name in names]
    question = f"ships from {shared}"
    assert detector(tmp_path, facts)(question) == {"ship.wreck"}
    assert detector(tmp_path, facts, log)(question) == {"ship.launch"}


def test_its_subjects_facts_choose_among_a_words_guessed_meanings(tmp_path, ships):
    names, ports = [ship["ship"] for ship in ships], [ship["cargo"] for ship in ships[:20]]
    facts = [(name, "place_of_death", ports[i % 10]) for i, name in enumerate(names[15:])]
    facts += [(name, "cause_of_death", ports[10 + i % 10]) for i, name in enumerate(names[:16])]
    log = [f"what killed {name}" for name in names[:15]]
    log += [f"ships killed by {peril}" for peril in ports[10:]]
    log += [f"place of death of {name}" for name in names[15:]]
    question = f"what killed {names[15]}"
    assert detector(tmp_path, facts)(question) == {"ship.place_of_death"}
    assert detector(tmp_path, facts, log)(question) == {"ship.cause_of_death"}


def test_one_value_that_is_also_a_town_makes_no_column_of_places(tmp_path, ships):
    table = tmp_path / "cats.csv"
    rows = [f"{ship['ship']},{('male', 'female')[i % 2]}" for i, ship in enumerate(ships)]
    table.write_text("\n".join(["cat,sex", *rows]))
    nlp = train([table], answer=False)
    assert "cat.sex" in nlp(f"sex of {ships[0]['ship']}")._.relsurf_relations
    assert "cat.sex" not in nlp(f"where is {ships[0]['ship']}")._.relsurf_relations
