// The conversation, the question box and the overview of the data.

import { download, drawChart, drawTable, make } from "./results.js";

const ANSWERED = ["ok", "ambiguous", "no_results"];
const byId = (id) => document.getElementById(id);
const [box, list, turns] = ["question", "completions", "turns"].map(byId);
let context = null;
let examples = [];
let token = "";
let queue = Promise.resolve(); // each turn waits for the context of the one before

async function call(path, body) {
  const headers = { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) };
  const response = await fetch(path, body ? { method: "POST", headers, body: JSON.stringify(body) } : { headers })
    .catch(() => { throw new Error("The server can't be reached. Try again in a moment."); });
  byId("unlock").hidden = response.status !== 401;
  if (response.status === 401) byId("token").focus();
  const data = await response.json().catch(() => ({ detail: "The server failed. Try again." }));
  if (!response.ok) throw new Error(response.status === 401 ? "Enter the server's token." : data.detail);
  return data;
}

function say(text, request) {
  const card = make("div", { class: "card", "aria-busy": true }, make("p", { class: "note" }, "Working…"));
  const turn = make("article", {}, make("p", { class: "asked" }, text), card);
  byId("welcome").hidden = true;
  byId("restart").hidden = false;
  turns.append(turn);
  turn.scrollIntoView();
  box.focus();
  queue = queue.then(async () => {
    try {
      const reply = await call("ask", { context, ...request });
      context = reply.context;
      card.classList.toggle("declined", !ANSWERED.includes(reply.status));
      card.replaceChildren(...drawReply(reply).filter(Boolean));
    } catch (error) {
      card.classList.add("declined");
      card.replaceChildren(make("p", { role: "alert" }, error.message));
    }
    card.removeAttribute("aria-busy");
    turn.scrollIntoView();
  });
}

function exampleButtons(count) {
  return examples.slice(0, count).map((text) => make("button", { onclick: () => say(text, { text, context: null }) }, text));
}

function drawReply(reply) {
  const { restatement, table, query, status } = reply;
  const others = reply.alternatives.filter((other) => other.pick !== null).map((other) =>
    make("button", { onclick: () => say(other.description, { pick: other.pick, context: reply.context }) },
      other.description, make("small", {}, other.answers.slice(0, 3).join(" · ") || "nothing")));
  const isNoted = restatement && status !== "no_results" && reply.reason !== "The question was understood.";
  const suggestions = ANSWERED.includes(status) || others.length ? [] : exampleButtons(3);
  const choices = (title, buttons) => buttons.length && make("div", { class: "choices" }, make("span", { class: "note" }, title), ...buttons);
  return [
    restatement && make("p", { class: "note" }, "Read as ", make("span", { class: "restatement" }, restatement)),
    make("p", { class: "sentence" }, reply.sentence),
    isNoted && make("p", { class: "note" }, reply.reason),
    ...(query ? drawResult(table, query) : []),
    choices(restatement ? "Or did you mean" : "Pick a reading", others),
    choices("Try", suggestions),
  ];
}

function drawResult(table, query) {
  const chart = drawChart(table, query.formats);
  const grid = table.rows.length * table.columns.length > 1 && drawTable(table, query.formats);
  const values = query.sql && query.parameters.length ? `\n\n-- parameters: ${JSON.stringify(query.parameters)}` : "";
  const written = make("pre", {}, (query.sql ?? query.sparql) + values);
  const toggle = (name, panel, isOpen) => {
    panel.hidden = !isOpen;
    const onclick = ({ target }) => {
      panel.hidden = !panel.hidden;
      target.setAttribute("aria-expanded", !panel.hidden);
    };
    return make("button", { "aria-expanded": isOpen, onclick }, name);
  };
  const isSaid = table.columns.length === 1 && table.rows.length <= 5;
  return [chart, grid, written, make("div", { class: "tools" },
    grid && toggle(`Table (${table.rows.length.toLocaleString("en")})`, grid, !chart && !isSaid),
    toggle("Query", written, false),
    table.rows.length > 0 && make("button", { onclick: () => download(table) }, "Download CSV"))];
}

function offer(completions) {
  list.replaceChildren(...completions.map(({ text, name, column }, i) => {
    const onmousedown = (event) => {
      event.preventDefault(); // the box keeps the focus
      box.value = `${text} `;
      offer([]);
    };
    return make("li", { id: `completion-${i}`, role: "option", onmousedown }, make("span", {}, name), make("small", {}, column));
  }));
  list.hidden = !completions.length;
  box.setAttribute("aria-expanded", !list.hidden);
  box.removeAttribute("aria-activedescendant");
}

box.addEventListener("input", async () => {
  const text = box.value;
  const found = /\S$/.test(text) ? await call(`complete?${new URLSearchParams({ text })}`).catch(() => []) : [];
  if (box.value === text) offer(found.filter((each) => each.text.toLowerCase() !== text.toLowerCase()));
});

box.addEventListener("keydown", (event) => {
  const options = [...list.children];
  const at = options.findIndex((option) => option.getAttribute("aria-selected") === "true");
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step && options.length) {
    const next = options.at(at < 0 && step < 0 ? -1 : (at + step) % options.length);
    for (const option of options) option.setAttribute("aria-selected", option === next);
    box.setAttribute("aria-activedescendant", next.id);
    event.preventDefault();
  } else if (["Enter", "Tab"].includes(event.key) && at >= 0) {
    options[at].dispatchEvent(new MouseEvent("mousedown"));
    event.preventDefault();
  } else if (event.key === "Escape") offer([]);
});
box.addEventListener("blur", () => offer([]));

byId("asking").addEventListener("submit", (event) => {
  event.preventDefault();
  const text = box.value.trim();
  box.value = "";
  offer([]);
  if (text) say(text, { text });
});

byId("restart").addEventListener("click", () => {
  queue = queue.then(() => { context = null; });
  turns.replaceChildren();
  byId("welcome").hidden = false;
  byId("restart").hidden = true;
  box.focus();
});

byId("unlock").addEventListener("submit", (event) => {
  event.preventDefault();
  token = byId("token").value.trim();
  turns.replaceChildren();
  start();
});

function drawContents({ name, rows, columns }, place) {
  const entries = columns.flatMap(({ name, kind, unit, values }) => [
    make("dt", {}, name, kind !== "text" && make("small", {}, unit || { flag: "yes or no" }[kind] || kind)),
    make("dd", {}, values.join(["text", "flag"].includes(kind) ? " · " : " to ")),
  ]);
  const summary = make("summary", {}, name, make("small", {}, rows.toLocaleString("en")));
  return make("details", place ? {} : { open: "" }, summary, make("dl", {}, ...entries));
}

async function start() {
  try {
    const overview = await call("schema");
    examples = overview.examples;
    document.title = byId("title").textContent = overview.title;
    byId("tables").replaceChildren(...overview.tables.map(drawContents));
    byId("examples").replaceChildren(...exampleButtons());
    box.focus();
  } catch (error) {
    turns.replaceChildren(make("p", { role: "alert", class: "note" }, error.message));
  }
}

byId("contents").open = matchMedia("(min-width: 801px)").matches;
start();
