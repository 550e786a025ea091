"""`relsurf serve` on loopback: the API, its guards, and the page in a real browser."""

import csv
import re
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
import requests
import uvicorn
from playwright.sync_api import expect

from spacy_relsurf import train, update
from spacy_relsurf.query.engine import Engine
from spacy_relsurf.serve import create_app
from spacy_relsurf.serve.guard import MAX_BODY

MARKUP = "<img src=x id=planted>"
PLANTS = f"""\
name,colour,height,year
Foxglove,purple,150,2019
Sea Holly,blue,60,2020
Sea Lavender,purple,45,2021
Yarrow,white,70,2018
Yarrow,blue,55,2022
"=SUM(1,2)",white,20,2020
{MARKUP},white,30,2021
Lupin,blue,90,2019
"""
TOKEN = "s3cret"


@contextmanager
def serving(folder, **options):
    config = uvicorn.Config(create_app(folder, **options), port=0, log_level="error", ws="none")
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        while not server.started and thread.is_alive():
            time.sleep(0.01)
        yield f"http://127.0.0.1:{server.servers[0].sockets[0].getsockname()[1]}"
    finally:
        server.should_exit = True
        thread.join()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("garden")
    (folder / "plants.csv").write_text(PLANTS)
    train(folder / "plants.csv", folder / "garden")
    return folder


@pytest.fixture(scope="module")
def url(folder):
    with serving(folder / "garden") as address:
        yield address


@pytest.fixture(scope="module")
def locked_url(folder):
    with serving(folder / "garden", token=TOKEN, hosts=["garden.test"]) as address:
        yield address


def ask(url, **body):
    response = requests.post(f"{url}/ask", json=body)
    assert response.status_code == 200, response.text
    return response.json()


def test_an_answer_and_its_follow_up_on_another_copy(url, locked_url):
    reply = ask(url, text="how many plants are blue")
    assert reply["sentence"] == "There are 3 plants with colour blue."
    assert reply["restatement"] == "number of plants with colour blue"
    assert (reply["status"], reply["table"]["rows"]) == ("ok", [[3]])
    assert reply["query"]["parameters"] == ["blue"] and 0.5 <= reply["confidence"] <= 1
    body = {"text": "and purple?", "context": reply["context"]}
    headers = {"authorization": f"Bearer {TOKEN}"}
    assert requests.post(f"{locked_url}/ask", json=body, headers=headers).json()["answers"] == ["2"]


def test_transcripts(url):
    reply = ask(url, text=["what colour is a fog's cloud", "what colour is foxglove"])
    assert (reply["text"], reply["answers"]) == ("what colour is foxglove", ["purple"])


def test_batches_completion_and_schema(url):
    texts = ["height of lupin", ""]
    rows = requests.post(f"{url}/parse", json={"texts": texts}).json()
    assert [row["text"] for row in rows] == texts and "rows" not in rows[0]
    rows = requests.post(f"{url}/parse", json={"texts": texts, "answer": True}).json()
    assert [row["rows"] for row in rows] == [[[90]], None]
    found = requests.get(f"{url}/complete", {"text": "how tall is sea h"}).json()
    assert [each["text"] for each in found] == ["how tall is Sea Holly"]
    schema = requests.get(f"{url}/schema").json()
    assert schema["tables"][0]["columns"][2]["values"] == ["20", "150"]
    assert len(schema["examples"]) >= 3
    assert {ask(url, text=text)["status"] for text in schema["examples"]} == {"ok"}
    assert "/ask" in requests.get(f"{url}/openapi.json").json()["paths"]


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("ask", {}),
        ("ask", {"text": []}),
        ("ask", {"text": "x" * 1001}),
        ("ask", {"text": "\ud800"}),
        ("ask", {"text": "x", "\ud800": 1}),
        ("ask", {"text": "x", "context": {"plan": {"is": "Select"}}}),
        ("ask", {"pick": 0, "context": {"turns": ["x"]}}),
        ("parse", {"texts": ["x"] * 1001}),
        ("parse", {"texts": ["x"] * 101, "answer": True}),
    ],
)
def test_bad_requests_get_a_short_reason(url, path, body):
    response = requests.post(f"{url}/{path}", json=body)
    assert response.status_code == 422 and len(response.json()["detail"]) < 400


def test_guards(url, locked_url):
    def status(address, **headers):
        return requests.get(f"{address}/schema", headers=headers).status_code

    assert status(url, host="localhost:1", origin="http://localhost:1") == 200
    assert status(url, host="other.test") == 400
    assert status(url, origin="http://other.test") == status(url, origin="null") == 403
    assert status(locked_url) == status(locked_url, authorization="Bearer é") == 401
    assert status(locked_url, host="garden.test", authorization=f"Bearer {TOKEN}") == 200
    assert requests.get(f"{locked_url}/health").json() == {"status": "ok"}
    large = b" " * (MAX_BODY + 1)
    for body in (large, iter([large])):  # with a length, and in chunks
        assert requests.post(f"{url}/ask", body).status_code == 413


def test_another_address_needs_a_token(relsurf, folder, monkeypatch):
    monkeypatch.delenv("RELSURF_TOKEN", raising=False)
    result = relsurf("serve", folder / "garden", "--host", "0.0.0.0")
    assert result.exit_code == 1 and "RELSURF_TOKEN" in result.stderr


def test_a_slow_query_holds_up_no_other(url, monkeypatch):
    entered, released, fetch = threading.Event(), threading.Event(), Engine._fetch

    def stall_once(*arguments):
        if not entered.is_set():
            entered.set()
            assert released.wait(60)
        return fetch(*arguments)

    monkeypatch.setattr(Engine, "_fetch", stall_once)
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(ask, url, text="height of lupin")
        assert entered.wait(60)
        assert ask(url, text="height of foxglove")["answers"] == ["150"]
        assert not slow.done()
        released.set()
        assert slow.result()["answers"] == ["90"]


def test_one_command_serves_a_file_and_an_update_drops_no_request(folder, tmp_path):
    command = [sys.executable, "-m", "spacy_relsurf", "serve", folder / "plants.csv", "--port", "0"]
    (tmp_path / "plants.csv").write_text(PLANTS.replace("Lupin,blue,90", "Lupin,blue,95"))
    with subprocess.Popen([*command, "-o", tmp_path / "model"], stderr=subprocess.PIPE) as server:
        try:
            lines = (re.match(rb"Ask at (\S+)/ ", line) for line in server.stderr)
            url, heights = next(filter(None, lines))[1].decode(), []
            with ThreadPoolExecutor() as pool:
                heights += ask(url, text="height of lupin")["answers"]
                updating = pool.submit(update, tmp_path / "model", tmp_path / "plants.csv")
                while heights[-1] == "90" and len(heights) < 2000:
                    heights += ask(url, text="height of lupin")["answers"]
                    time.sleep(0.1)
                updating.result()
            assert (heights[0], heights[-1]) == ("90", "95")
        finally:
            server.terminate()


@pytest.fixture
def visit(browser):
    """Opens a page, and fails the test if it asks for anything outside or a script fails."""
    contexts, problems = [], []

    def open_page(url, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("request", lambda sent: url in sent.url or problems.append(sent.url))
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda said: "Security" in said.text and problems.append(said.text))
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []


def put(page, text):
    page.keyboard.type(text)
    page.keyboard.press("Enter")
    turn = page.locator("article").last
    turn.locator(".sentence").wait_for()
    return turn


def test_the_page_by_keyboard(visit, url):
    page = visit(url)
    expect(page.locator("#tables")).to_contain_text("20 to 150")
    page.keyboard.type("height of foxg")
    expect(page.get_by_role("option")).to_contain_text("Foxglove")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    turn = put(page, "")
    expect(turn.locator(".sentence")).to_have_text("The height of Foxglove is 150.")
    turn.get_by_role("button", name="Query").press("Enter")
    expect(turn.locator("pre")).to_be_visible()
    page.get_by_role("combobox").focus()
    expect(put(page, "average height by colour").locator(".bar")).to_have_count(3)
    expect(put(page, "height of zorblax").locator(".choices button")).to_have_count(3)


def test_text_stays_text_on_a_phone_and_in_the_download(visit, url):
    page = visit(url, viewport={"width": 360, "height": 640})
    page.locator("#examples button").first.wait_for()
    turn = put(page, "which plants are white")
    expect(turn.locator(".sentence")).to_contain_text(MARKUP)
    with page.expect_download() as download:
        turn.get_by_role("button", name="Download CSV").click()
    with open(download.value.path(), encoding="utf-8-sig", newline="") as lines:
        assert {row[0] for row in csv.reader(lines)} == {"name", "Yarrow", "'=SUM(1,2)", MARKUP}
    page.get_by_role("combobox").focus()
    expect(put(page, MARKUP).locator(".asked")).to_have_text(MARKUP)
    assert page.locator("#planted").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_unlocking_and_picking_another_reading(visit, locked_url):
    page = visit(locked_url)
    page.get_by_label("token").fill(TOKEN)
    page.keyboard.press("Enter")
    page.locator("#examples button").first.wait_for()
    turn = put(page, "what is the height of yarrow")
    other = turn.locator(".choices button").first
    height = other.locator("small").inner_text()
    other.click()
    expect(page.locator("article").nth(1).locator(".sentence")).to_contain_text(f"is {height}.")
