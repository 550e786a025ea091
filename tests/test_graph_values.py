import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_relsurf.values.amounts import parse_value, read_value


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1995", ("date", 19950000)),
        ("December 18, 2009", ("date", 20091218)),
        ("Fri, 18th Dec 2009", ("date", 20091218)),
        ("March 2009", ("date", 20090300)),
        ("2009-12-18T23:30:00+02:00", ("date", 20091218)),
        ("18.12.2009", ("date", 20091218)),
        ("01/02/2024", None),
        ("2009-13-40", None),
        ("$237 million", ("money", 237e6)),
        ("£1.5m", ("money", 1.5e6)),
        ("1.234,50 €", ("money", 1234.5)),
        ("(USD 20)", ("money", -20)),
        ("178 minutes", ("duration", 178)),
        ("2 hours and 5 minutes", ("duration", 125)),
        ("PT1H30M", ("duration", 90)),
        ("1:30:00", ("duration", 90)),
        ("−1 234.5", ("number", -1234.5)),
        ("12%", ("number", 12)),
        ("1e3", ("number", 1000)),
        ("1e999", None),
        ("1.2.3", None),
        ("3rd", None),
        ("21 May", None),
        ("PG-13", None),
        ("", None),
    ],
)
def test_written_values(text, expected):
    assert parse_value(text) == expected


def test_months_in_another_language():
    assert read_value("3. März 2021", lang="de").number == 20210303
    assert read_value("3 de marzo de 2021", lang="es").number == 20210303


@given(
    st.dates().filter(lambda day: day.year > 999), st.sampled_from(["%F", "%d %B %Y", "%d.%m.%Y"])
)
def test_dates_round_trip(day, form):
    assert parse_value(day.strftime(form)) == ("date", int(f"{day:%Y%m%d}"))


@given(st.text("0123456789 .,-/:()$ehmPT²٣", max_size=12) | st.text(max_size=12))
def test_any_text_gives_a_finite_value_or_none(text):
    value = parse_value(text)
    assert value is None or math.isfinite(value[1])
