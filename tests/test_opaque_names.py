"""Graphs whose relation and type names say nothing, and what documents teach about them."""

import json
import random

import pytest
import spacy

from spacy_relsurf.report.page import build_page
from spacy_relsurf.training import train, update

SYLLABLES = ["ka", "lo", "mi", "ru", "ze", "vo", "tan", "bex", "qui", "dor"]
COUNTRIES = ["Norway", "Chile", "Kenya", "Japan", "Portugal"]
TYPES = {"p1": "t2", "p2": "t2", "p3": "t3", "p4": "number", "p5": "t1", "rplBy": "t1"}


@pytest.fixture(scope="module")
def ships():
    rng = random.Random(0)
    words = sorted({"".join(rng.sample(SYLLABLES, 4)).title() for _ in range(400)})
    rng.shuffle(words)
    return [
        {
            "name": words[i],
            "p1": words[100 + rng.randrange(20)],
            "p2": words[100 + rng.randrange(20)],
            "p3": rng.choice(COUNTRIES),
            "p4": str(round(100 * 1.12 ** rng.randrange(60))),
            "p5": words[(i + 7) % 60],
            "rplBy": words[(i + 19) % 60],
        }
        for i in range(60)
    ]


@pytest.fixture(scope="module")
def folder(tmp_path_factory, ships):
    """The documents leave out the last ships, round their numbers, and never speak of p3."""
    folder = tmp_path_factory.mktemp("ships")
    rows = [f"{ship['name']}\t{relation}\t{ship[relation]}" for ship in ships for relation in TYPES]
    (folder / "graph.tsv").write_text("\n".join(rows))
    schema = (f"{relation}\tt1\t{kind}\n" for relation, kind in TYPES.items())
    (folder / "schema.tsv").write_text("relation\tsubject_type\tobject_type\n" + "".join(schema))
    text = (
        "{name} is a large ship. {name} was built by {p1}. Since then {name} is insured by {p2}. "
        "{name} has a tonnage of {tons}. {p5} escorted {name}. {name} was replaced by {rplBy}. "
        "{name} carries {crew} lifeboats."
    )
    lines = (
        json.dumps({"text": text.format(**ship, tons=round(int(ship["p4"]), -1), crew=100 + i)})
        for i, ship in enumerate(ships[:45])
    )
    (folder / "snippets.jsonl").write_text("\n".join(lines))
    return folder


@pytest.fixture(scope="module")
def saved(folder, tmp_path_factory):
    output = tmp_path_factory.mktemp("saved") / "model"
    train(folder, output, answer=False)
    return output


@pytest.fixture(scope="module")
def nlp(saved):
    return spacy.load(saved)


def model(nlp):
    enricher = nlp.get_pipe("relsurf_enrich")
    return enricher.strategy.model(enricher.sources)


def cue(nlp, question):
    enricher = nlp.get_pipe("relsurf_enrich")
    [reading] = enricher.strategy.readings(nlp(question), enricher.sources, 1)
    return next(part for part in reading.parts if part.kind == "cue")


def test_documents_and_values_give_readable_names(nlp):
    names = dict(model(nlp).readable_names)
    assert names.pop("t3") == names.pop("t1.p3") in ("country", "nation", "nationality")
    names.pop("t2", None)
    assert names == {
        "t1": "ship",
        "t1.p1": "built by",
        "t1.p2": "insured by",
        "t1.p4": "tonnage",
        "t1.p5": "escorted by",
        "t1.rpl_by": "replaced by",
    }
    assert "t1.p4 “tonnage”" in build_page(nlp, title="Ships")


@pytest.mark.parametrize(
    ("question", "relations"),
    [
        ("who built {name}", ["t1.p1"]),
        ("who constructed {name}", ["t1.p1"]),
        ("who insured {name}", ["t1.p2"]),
        ("which country is {name} from", ["t1.p3"]),
        ("tonnage of {name}", ["t1.p4"]),
        ("p4 of {name}", ["t1.p4"]),
        ("lifeboats of {name}", []),
    ],
)
def test_relations_are_found_by_the_learned_words(nlp, ships, question, relations):
    assert nlp(question.format(**ships[50]))._.relsurf_relations == ["t1.name", *relations]


def test_documents_teach_direction(nlp, ships):
    """The object does the escorting and the replacing, in whichever voice the documents say so."""
    for verb in ("escorted", "replaced"):
        assert cue(nlp, f"what {verb} {ships[50]['name']}").subject_acts is False


def test_readable_names_outlast_an_update(saved, folder, nlp, ships):
    updated = update(saved, [folder / "graph.tsv"])
    assert model(updated).readable_names == model(nlp).readable_names
    assert "t1.p1" in updated(f"who built {ships[50]['name']}")._.relsurf_relations


def test_names_that_say_something_are_kept(tmp_path):
    table = tmp_path / "firms.csv"
    table.write_text("firm,address1,address2,ebitda\nAcme,Paris,Oslo,4\nBirch,Lima,Rome,5\n")
    assert model(train([table], answer=False)).readable_names == {}


def test_a_synonym_that_ends_in_a_preposition_runs_from_the_subject(tmp_path):
    (tmp_path / "staff.csv").write_text(
        "name,manager\nAnn Alto,\nBen Basso,Ann Alto\nCy Canto,Ben Basso\nDee Duet,Ben Basso\n"
    )
    (tmp_path / "synonyms.txt").write_text("reports to => manager\n")
    nlp = train([tmp_path / "staff.csv"], synonyms=tmp_path / "synonyms.txt")
    assert sorted(nlp("who reports to ben basso")._.relsurf_answers) == ["Cy Canto", "Dee Duet"]


@pytest.fixture(scope="module")
def songs(tmp_path_factory):
    table = tmp_path_factory.mktemp("songs") / "songs.csv"
    table.write_text("song,singer\nStop,Ann Alto\nGood Morning,Ben Basso\nTexas,Cy Canto\n")
    return train([table], answer=False)


@pytest.mark.parametrize("text", ["please stop", "stop", "can you stop now", "good morning"])
def test_an_everyday_phrase_alone_is_no_name(songs, text):
    assert songs(text)._.relsurf_relations == []


@pytest.mark.parametrize("text", ["singer of stop", "tell me about good morning", "texas"])
def test_it_is_a_name_when_something_asks_about_it(songs, text):
    assert "song.name" in songs(text)._.relsurf_relations


@pytest.fixture(scope="module")
def takeovers(tmp_path_factory):
    pairs = ["Alder Inc,Birch Co", "Cedar Ltd,Dogwood Co", "Elm Co,Fir Inc", "Ivy Inc,Kapok Ltd"]
    triples = tmp_path_factory.mktemp("firms") / "graph.csv"
    rows = (pair.replace(",", ",acquired,") for pair in pairs)
    triples.write_text("subject,relation,object\n" + "\n".join(rows))
    return train([triples])


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("which item acquired Birch Co", ["Alder Inc"]),
        ("what did Alder Inc acquire", ["Birch Co"]),
        ("what did Birch Co acquire", []),
    ],
)
def test_direction_holds_where_the_two_ends_share_no_name(takeovers, question, answers):
    assert takeovers(question)._.relsurf_answers == answers
