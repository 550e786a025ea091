"""`relsurf report` in a real browser, and one question in a notebook and in displaCy."""

import csv
import json
import shutil
from collections import Counter
from itertools import product

import pytest
import spacy
from conftest import CATALOGUE, ROOT
from hypothesis import given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect
from spacy import displacy
from spacy.language import Language
from spacy.tokens import Span

import spacy_relsurf
from spacy_relsurf import RelsurfError
from spacy_relsurf.names.synonyms_file import read_steering
from spacy_relsurf.pipelines.folders import find_enricher
from spacy_relsurf.report import log
from spacy_relsurf.report.accuracy import measure
from spacy_relsurf.report.learned import learned_words
from spacy_relsurf.report.page import build_page
from spacy_relsurf.report.suggestions import Stumble, Suggester
from spacy_relsurf.training import train

LOG = [
    *["who directed jaws"] * 3,
    *["films directed by spielburger"] * 2,
    "who composed the music for arrival",
    "who directed glass harbour",
    "who zzrt directed avatar",
    "qwpx zzrt",
]
MARKUP = '<img src="x.png"></script><b id="planted">Bold & "Co"</b>'


@pytest.fixture
def show(browser, tmp_path):
    """Opens some HTML, and fails the test if it asks for anything or reports an error."""
    contexts, problems, path = [], [], tmp_path / "shown.html"

    def open_page(html, **options):
        path.write_text(html, encoding="utf-8")
        contexts.append(browser.new_context(offline=True, **options))
        page = contexts[-1].new_page()
        page.on("request", lambda sent: sent.url == path.as_uri() or problems.append(sent.url))
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error))
        page.goto(path.as_uri())
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []


@pytest.fixture(scope="module")
def report(relsurf, trained_folder, starter_folder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    (folder / "log.txt").write_text("\n".join(LOG))
    inputs = ["--questions", folder / "log.txt", "--gold", starter_folder / "test.jsonl"]
    result = relsurf("report", trained_folder(), *inputs, "--output", folder / "new" / "r.html")
    assert result.exit_code == 0, result.output
    return (folder / "new" / "r.html").read_text("utf-8")


def listed(page):
    return page.locator("#questions li:visible .rs-text").all_text_contents()


def fits_the_window(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_it_shows_the_schema_the_words_and_the_curve(show, report, starter_nlp):
    page, enricher = show(report), find_enricher(starter_nlp)
    expect(page.locator(".schema a")).to_have_count(len(enricher.graph.schema.relations))
    page.locator(".schema a text", has_text="directed_by").click()
    expect(page.locator(":target h3")).to_have_text("movie.directed_by")
    model = enricher.strategy.model(enricher.sources)
    entries = [
        e for e in model.entries if (e.phrase, e.target) == ("director", "movie.directed_by")
    ]
    words = page.locator(f":target dt:text-is('{entries[0].source}') + dd")
    expect(words).to_contain_text(f"director {entries[0].weight:.1f}")
    curve = [f"{share:.1%}" for share in model.learned.curve]
    assert curve and page.locator("#curve .value").all_text_contents() == curve


def test_a_words_forms_are_folded(starter_nlp):
    words = learned_words(find_enricher(starter_nlp))["movie.directed_by"]["schema"]
    forms = {word.phrase: word.forms for word in words}
    assert "directing" in forms["directed"] and "directing" not in forms


def test_statuses_count_every_question(show, report, starter_nlp):
    page = show(report)
    names = page.locator(".statuses dt").all_text_contents()
    counts = map(int, page.locator(".statuses .count").all_text_contents())
    statuses = Counter(doc._.relsurf_status for doc in starter_nlp.pipe(LOG))
    assert Counter(dict(zip(names, counts, strict=True))) == statuses


def test_search_and_opening_a_question_work_from_the_keyboard(show, report):
    page = show(report)
    assert listed(page) == list(dict.fromkeys(LOG))
    search = page.get_by_label("Search questions")
    for typed, found in [
        ("JAWS who", ["who directed jaws"]),
        ("johann", ["who composed the music for arrival"]),  # its answer, without the accent
        ("movie.music_by", ["who composed the music for arrival"]),
        ("(.*", []),
    ]:
        search.fill(typed)
        assert listed(page) == found
    expect(page.locator("#questions [role=status]")).to_have_text("Nothing matches")
    search.fill("")
    page.get_by_label("Status").select_option("unknown_name")
    assert listed(page) == ["films directed by spielburger", "who directed glass harbour"]
    page.get_by_label("Status").select_option("")
    search.press_sequentially("jaws")
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    question = page.locator("#questions details[open]")
    expect(question.locator("mark.rs-name")).to_have_text("jaws")
    expect(question.locator(".rs-answers")).to_have_text("Steven Spielberg")
    expect(question.locator("pre:visible")).to_contain_text("SELECT")


def test_it_fits_a_phone_and_follows_the_colour_scheme(show, report):
    backgrounds = set()
    for scheme in ("light", "dark"):
        page = show(report, viewport={"width": 320, "height": 640}, color_scheme=scheme)
        page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        assert fits_the_window(page)
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2


def test_the_policy_runs_no_script_but_the_pages_own(browser, report):
    page = browser.new_page(offline=True)
    page.set_content(report.replace("</main>", "</main><script>window.ran = true</script>"))
    assert page.evaluate("window.ran") is None
    expect(page.locator("#questions [role=status]")).to_contain_text("Showing")
    page.close()


def test_copied_lines_train_and_change_the_result(show, report, starter_folder, tmp_path):
    page = show(report, permissions=["clipboard-read", "clipboard-write"])
    lines = page.locator(".line code").all_text_contents()
    assert lines == ["spielburger => Steven Spielberg", "glass harbour => !", "zzrt => !"]
    page.locator("[data-copy]").first.click()
    expect(page.locator("[data-copy]").first).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == lines[0]

    (tmp_path / "synonyms.txt").write_text("\n".join(lines))
    graph, schema = starter_folder / "graph.tsv", starter_folder / "schema.tsv"
    nlp = train(graph, schema=schema, synonyms=tmp_path / "synonyms.txt")
    assert "Jaws" in nlp("films directed by spielburger")._.relsurf_answers
    assert nlp("who zzrt directed avatar")._.relsurf_answers == ["James Cameron"]


def test_a_phrase_gets_the_relation_that_its_questions_have(films_csv, tmp_path):
    nlp = train(films_csv)
    questions = ["films unveiled in 1995", "films unveiled in 2009"]
    [suggestion] = log.summarise_log(nlp, find_enricher(nlp), questions).phrases
    assert (suggestion.line, suggestion.count) == ("unveiled => film.year", 2)
    (tmp_path / "synonyms.txt").write_text(suggestion.line)
    taught = train(films_csv, synonyms=tmp_path / "synonyms.txt")
    assert taught(questions[0])._.relsurf_answers == ["Iron Tide"]


@pytest.mark.parametrize(
    ("phrase", "role", "target"),
    [
        ("fellowship", "movie", "The Lord of the Rings: The Fellowship of the Ring"),
        ("spielburger", "movie", "!"),  # the near name is of another type
        ("toy story 9", "movie", "!"),
    ],
)
def test_the_nearest_name(starter_nlp, phrase, role, target):
    suggester = Suggester(find_enricher(starter_nlp).index)
    stumble = Stumble(phrase, "", count=1, votes=Counter([role]))
    assert suggester.for_name(stumble).line == f"{phrase} => {target}"


@pytest.mark.parametrize(("phrase", "line"), [("not", ""), ("is", "is => !")])
def test_words_of_the_grammar_are_never_offered_a_relation(starter_nlp, phrase, line):
    suggester = Suggester(find_enricher(starter_nlp).index)
    stumble = Stumble(phrase, "", count=1, votes=Counter(["movie.genre"]))
    assert suggester.for_phrase(stumble).line == line


def test_no_rule_is_offered_for_a_word_that_mostly_works(trained_folder):
    @Language.component("stumbles_on_jaws")
    def stumble(doc):
        if doc[-1].text == "jaws":
            doc._.relsurf_status, doc._.relsurf_unknown = "unsupported", ["directed", "jaws"]
        return doc

    nlp = spacy.load(trained_folder())
    nlp.add_pipe("stumbles_on_jaws")
    questions = ["who directed jaws", *["who produced jaws?"] * 2]
    summary = log.summarise_log(nlp, find_enricher(nlp), questions)
    assert {row.phrase: row.line for row in summary.phrases} == {"directed": "", "jaws": ""}


@settings(max_examples=40)
@given(st.lists(st.sampled_from(["#", "=>", "!", "\n", " ", "é", "o'", "2.5", "zq"]), max_size=6))
def test_any_phrase_makes_one_valid_rule(starter_nlp, tmp_path_factory, signs):
    index, phrase = find_enricher(starter_nlp).index, "".join(signs) + "zq"
    path = tmp_path_factory.getbasetemp() / "one-rule.txt"
    path.write_text(Suggester(index).for_name(Stumble(phrase, "", 1)).line, encoding="utf-8")
    [rule] = read_steering(path).rules
    assert index.spelling.key(rule.phrase) == index.spelling.key(phrase)


def test_scores_are_those_of_evaluate(show, report, relsurf, trained_folder, starter_folder):
    scores = json.loads(relsurf("evaluate", trained_folder(), starter_folder / "test.jsonl").stdout)
    page = show(report)
    tiles = page.locator("#accuracy .tiles dd").all_text_contents()
    assert tiles == [str(scores[name]) for name in ("micro_f", "precision", "recall")]
    expect(page.locator("#by-relation tr", has_text="movie.directed_by")).to_contain_text("%")
    expect(page.locator("#coverage td").last).to_have_text(f"{scores['precision']}%")


def test_confusions_and_coverage():
    gold = [{"text": text, "relations": ["t.a"]} for text in "wxyz"]
    weights = [{"t.a": 0.9}, {"t.b": 0.6}, {"t.b": 0.6}, {}]
    accuracy = measure(gold, [{"relations": list(row), "weights": row} for row in weights])
    assert accuracy.confusions == [("t.a", "t.b", ["x", "y"]), ("t.a", "", ["z"])]
    assert accuracy.cuts == [(0.9, 0.25, 1.0), (0.6, 0.75, pytest.approx(1 / 3))]


def test_names_holding_html_stay_text(show, tmp_path):
    path = tmp_path / "films.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(CATALOGUE)
        csv.writer(file).writerow([MARKUP, 2020, "Oda Brandt", "Ivo Renn", "Ivo Renn", "drama"])
    nlp = train(path)
    questions = ["films directed by oda brandt", f"who directed {MARKUP}", f"{MARKUP} zzrt"]
    gold = [{"text": text, "relations": [MARKUP]} for text in questions]
    page = show(build_page(nlp, title=MARKUP, questions=questions, gold=gold))
    expect(page.locator("img, #planted")).to_have_count(0)
    assert listed(page) == questions
    for place in ("h1", "#questions .rs-answers", "#by-relation", "#confusions"):
        expect(page.locator(place).first).to_contain_text(MARKUP)

    page = show("".join(spacy_relsurf.render(nlp(text))._repr_html_() for text in questions))
    expect(page.locator("img, #planted")).to_have_count(0)
    expect(page.locator("bdi").first).to_have_text(MARKUP)


@pytest.mark.parametrize("method", ["joint", "paper"])
def test_pipelines_that_give_no_answers(show, trained_folder, method):
    nlp = spacy.load(trained_folder(method), exclude=["relsurf_answer"])
    gold = [{"text": "who directed jaws", "relations": ["movie.directed_by"]}]
    page = show(build_page(nlp, title=method, questions=LOG, gold=gold))
    expect(page.locator(".rs-status")).to_have_count(0)
    for part in (".word", "#curve circle", "#by-relation td", "#questions li mark.rs-name"):
        expect(page.locator(part).first).to_be_visible()
    lines = page.locator(".line code").all_text_contents()
    assert ("spielburger => Steven Spielberg" in lines) == (method == "joint")


def test_a_long_list_is_cut_but_keeps_rare_statuses(show, trained_folder, monkeypatch):
    monkeypatch.setattr(log, "MAX_LISTED", 30)
    monkeypatch.setattr(log, "MAX_KEPT_WORDS", 0)
    questions = [*(f"films from {year}" for year in range(1970, 2020)), "qwpx zzrt"]
    page = show(build_page(spacy.load(trained_folder()), title="long", questions=questions))
    expect(page.locator("#questions")).to_contain_text("30 of the 51 distinct questions")
    assert len(listed(page)) == 20
    page.locator("#questions").get_by_text("Show more").click()
    assert len(listed(page)) == 30 and listed(page)[-1] == "qwpx zzrt"


def test_every_relation_of_a_wide_schema_can_be_reached(show, tmp_path):
    columns = ["".join(letters) + "_code" for letters in product("bcdfg", "aeiou", "klmnprst")]
    rows = [["name", *columns], *([f"Item {n}", *(f"{c} {n}x" for c in columns)] for n in "AB")]
    (tmp_path / "items.csv").write_text("\n".join(map(",".join, rows)))
    nlp = train(tmp_path / "items.csv", method="paper")
    page = show(build_page(nlp, title="wide"), viewport={"width": 375, "height": 640})
    expect(page.locator(".schema a")).to_have_count(200)
    page.locator(".schema a text", has_text=columns[-1]).first.click()
    expect(page.locator(":target h3:visible")).to_contain_text(columns[-1])
    assert fits_the_window(page)


def test_only_a_report_is_overwritten(relsurf, trained_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert [relsurf("report", trained_folder()).exit_code for _ in range(2)] == [0, 0]
    (tmp_path / "report.html").write_text("<p>My own page</p>")
    result = relsurf("report", trained_folder())
    assert result.exit_code == 1 and "left alone" in result.stderr
    assert (tmp_path / "report.html").read_text() == "<p>My own page</p>"


@pytest.mark.parametrize(
    ("content", "message"),
    [("", "has no questions"), ("up\n" + "a" * 1_000_001, "question 2: the text is over")],
    ids=["empty", "too long"],
)
def test_a_bad_log_is_refused(relsurf, trained_folder, tmp_path, content, message):
    (tmp_path / "log.txt").write_text(content)
    options = ["--questions", tmp_path / "log.txt", "--output", tmp_path / "r.html"]
    result = relsurf("report", trained_folder(), *options)
    assert result.exit_code == 1 and message in result.stderr
    assert not (tmp_path / "r.html").exists()


def test_a_notebook_shows_a_question_as_the_report_does(show, report, starter_nlp):
    text = "who composed the music for arrival"
    in_report = show(report).locator(".rs-question", has_text=text).inner_html()
    notebook = show(spacy_relsurf.render(starter_nlp(text))._repr_html_())
    assert notebook.locator(".rs-question").inner_html() == in_report
    expect(notebook.locator("pre")).to_be_visible()


def test_render_takes_any_processed_text(starter_nlp):
    for text in ("", " ", "jaws " * 5000, "x" * 50_000):
        assert len(spacy_relsurf.render(starter_nlp(text))._repr_html_()) < 30_000
    with pytest.raises(RelsurfError, match=r"Pass nlp\(text\)"):
        spacy_relsurf.render(starter_nlp.make_doc("who directed jaws"))


def test_importing_the_package_loads_no_report_code(run_python):
    script = "import sys, spacy_relsurf; print([m for m in sys.modules if 'relsurf.report' in m])"
    assert run_python("-c", script, cwd=ROOT).stdout.strip() == "[]"


def test_displacy_draws_our_spans(show, starter_nlp):
    doc = starter_nlp("films directed by james cameron")
    html = displacy.render(spacy_relsurf.displacy_spans(doc), "span", manual=True, jupyter=False)
    shown = " ".join(show(html).locator(".spans").inner_text().split())
    assert shown == "films directed by james director James Cameron cameron"


def test_names_stay_text_in_displacy(show, starter_nlp):
    doc = starter_nlp("who directed <script>jaws</script>")
    doc.spans["relsurf"] = [Span(doc, 0, 1, label=MARKUP, kb_id=MARKUP)]
    html = displacy.render(spacy_relsurf.displacy_spans(doc), "span", manual=True, jupyter=False)
    page = show(html)
    assert page.locator("#planted, script").count() == 0
    assert MARKUP in page.locator(".spans").text_content()


def test_the_templates_ship_in_the_wheel(run_python, tmp_path):
    skipped = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "spacy_relsurf", tmp_path / "spacy_relsurf", ignore=skipped)
    for name in ("setup.cfg", "pyproject.toml", "MANIFEST.in", "LICENSE"):
        shutil.copy(ROOT / name, tmp_path)
    run_python("-m", "build", "--wheel", cwd=tmp_path)
    shutil.unpack_archive(*tmp_path.glob("dist/*.whl"), tmp_path / "site", "zip")
    shipped, written = (
        sorted(path.name for path in root.glob("spacy_relsurf/report/templates/*"))
        for root in (tmp_path / "site", ROOT)
    )
    assert "page.html" in shipped and shipped == written
