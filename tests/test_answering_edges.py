"""Short values, units and relations within one type, where a slip gives a wrong answer."""

import pytest

from spacy_relsurf.training import train

STAFF = """\
name,team,manager,start date,skills,uniform size,grade,load,allergies
Ann Lee,IT,,2010-02-01,C|SQL,S,A,450 g,None
Bo Chen,IT,Ann Lee,2018-05-14,C#|SQL,M,B,900 g,pollen
June Park,Sales,Ann Lee,2020-01-20,Excel,L,A,1.2 kg,None
Omar Haddad,Sales,June Park,2022-08-01,C++,L,C,2000 g,dust
"""
ANN, BO, JUNE, OMAR = "Ann Lee", "Bo Chen", "June Park", "Omar Haddad"


@pytest.fixture(scope="module")
def nlp(tmp_path_factory):
    path = tmp_path_factory.mktemp("staff") / "employees.csv"
    path.write_text(STAFF, "utf-8")
    return train([path])


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("june park's manager", [ANN]),
        ("who does june park manage", [OMAR]),
        ("who manages june park", [ANN]),
        ("employees with manager june park", [OMAR]),
        ("who has no manager", [ANN]),
        ("employees without a manager", [ANN]),
        ("does ann lee have a manager", ["no"]),
        ("who has the same manager as bo chen", [JUNE]),
        ("how many employees are in IT", ["2"]),
        ("employees with grade A or B", [ANN, BO, JUNE]),
        ("employees with uniform size S or M", [ANN, BO]),
        ("omar haddad's manager's manager", [ANN]),
        ("who has C# skills", [BO]),
        ("who has C++ skills", [OMAR]),
        ("employees with a load over 1 kg", [JUNE, OMAR]),
        ("employees with a load under 2 pounds", [ANN, BO]),
        ("employees with no allergies", [ANN, JUNE]),
        ("only employees with sql", [ANN, BO]),
        ("who is the only employee with excel", [JUNE]),
        ("who started by 2018", [ANN, BO]),
    ],
)
def test_answers(nlp, question, answers):
    doc = nlp(question)
    assert (doc._.relsurf_status, sorted(doc._.relsurf_answers)) == ("ok", answers)


@pytest.mark.parametrize(
    "question",
    [
        "employees with grade D",
        "how old is ann lee",
        "what is ann lee's end date",
        "when did ann lee leave",
        "employees with a load over 3 miles",
        *("employees with only sql", "who knows only sql", "employees with sql only"),
        *("employees with just sql", "employees with nothing but sql"),
    ],
)
def test_abstains(nlp, question):
    assert nlp(question)._.relsurf_query is None


def test_a_number_finds_its_column_in_a_wide_table(tmp_path):
    columns = [f"{a}{b}ine" for a in "bdfgklmnprstv" for b in ("al", "em", "ix", "ov", "ud", "yr")]
    rows = [
        ["name", *columns, "calories"],
        ["Apple", *["1"] * 78, "50"],
        ["Toast", *["9"] * 78, "90"],
    ]
    (tmp_path / "foods.csv").write_text("\n".join(map(",".join, rows)))
    doc = train([tmp_path / "foods.csv"])("foods with less than 70 calories")
    assert doc._.relsurf_answers == ["Apple"]


def test_a_relation_named_with_a_superlative_is_asked_of_the_named_subject(tmp_path):
    table = tmp_path / "parks.csv"
    table.write_text(
        "park,highest point,highest elevation\n"
        "Velmoor,Kettle Top,900\nOrrinby,Gull Crag,1400\nTarnhow,Adder Fell,650\n"
    )
    doc = train([table])("how high is the highest point of velmoor")
    assert doc._.relsurf_answers == ["900"]
