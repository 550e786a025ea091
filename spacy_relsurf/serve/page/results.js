// An answer's table, chart and CSV. Text from the data only ever becomes a text node.

const MOST_BARS = 25;

export function make(tag, attributes = {}, ...children) {
  const isDrawn = ["svg", "polyline", "polygon"].includes(tag);
  const node = isDrawn
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.append(...children.filter((child) => child || child === 0));
  return node;
}

function isAmount(format, heading) {
  const isCode = /(^|[^a-z])(id|code|zip)$/i.test(heading) || /[a-z]I[dD]$/.test(heading);
  return ["number", "money", "duration"].includes(format.kind) && !isCode;
}

function show(cell, format, heading) {
  if (typeof cell !== "number" || !isAmount(format, heading)) return String(cell ?? "");
  const digits = Math.abs(cell) < 1 ? { maximumSignificantDigits: 4 } : { maximumFractionDigits: 2 };
  if (format.kind === "money" && /^[A-Z]{3}$/.test(format.unit)) {
    const whole = Number.isInteger(cell) ? { minimumFractionDigits: 0 } : {};
    return cell.toLocaleString("en", { style: "currency", currency: format.unit, ...whole, ...digits });
  }
  const unit = format.kind === "duration" ? "min" : format.unit;
  return cell.toLocaleString("en", digits) + (unit && unit !== "%" ? " " : "") + unit;
}

export function drawTable({ columns, rows }, formats) {
  const cell = (tag, i, text) => make(tag, isAmount(formats[i], columns[i]) ? { class: "number" } : {}, text);
  const head = make("tr", {}, ...columns.map((name, i) => cell("th", i, name)));
  const body = rows.map((row) => make("tr", {}, ...row.map((value, i) => cell("td", i, show(value, formats[i], columns[i])))));
  const table = make("table", {}, make("thead", {}, head), make("tbody", {}, ...body));
  return make("div", { class: "table", tabindex: 0, role: "region", "aria-label": "Table" }, table);
}

// A line for an amount over time, and bars for one amount for each of a few things. Otherwise null.
export function drawChart({ columns, rows }, formats) {
  const last = columns.length - 1;
  const amounts = formats.map((format, i) => isAmount(format, columns[i]));
  if (!last || last > 2 || rows.length < 2 || amounts.indexOf(true) !== last) return null;
  if (!rows.every((row) => typeof row[last] === "number")) return null;
  const points = rows.map((row) => ({
    label: row.slice(0, last).map((cell) => cell ?? "(blank)").join(" "),
    time: typeof row[0] === "number" ? row[0] : Date.parse(row[0]?.replace(/Q(\d)/, (_, q) => String(3 * q - 2).padStart(2, "0"))),
    value: row[last],
  }));
  const low = Math.min(0, ...points.map((point) => point.value));
  const high = Math.max(0, ...points.map((point) => point.value));
  const share = (value) => (100 * (value - low)) / (high - low || 1);
  const figure = (value) => show(value, formats[last], columns[last]);
  const about = { role: "img", "aria-label": `Chart of ${columns[last]} by ${columns[0]}` };
  const isSeries = last === 1 && ["date", "year"].includes(formats[0].kind) && rows.length > 5
    && points.every((point, i) => !i || point.time > points[i - 1].time);
  if (isSeries) {
    const [first, final] = [points[0], points.at(-1)];
    const path = points.map((p) => `${(100 * (p.time - first.time)) / (final.time - first.time)},${100 - share(p.value)}`).join(" ");
    const zero = 100 - share(0);
    return make("div", { class: "line", ...about },
      make("div", { class: "scale" }, make("span", {}, figure(high)), make("span", {}, figure(low))),
      make("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
        make("polygon", { points: `0,${zero} ${path} 100,${zero}` }), make("polyline", { points: path })),
      make("div", { class: "ends" }, make("span", {}, first.label), make("span", {}, final.label)));
  }
  if (rows.length > MOST_BARS) return null;
  return make("div", { class: "bars", ...about }, ...points.flatMap(({ label, value }) => {
    const bar = make("div", { class: value < 0 ? "bar negative" : "bar" });
    bar.style.marginLeft = `${share(Math.min(value, 0))}%`;
    bar.style.width = `${Math.abs(share(value) - share(0))}%`;
    return [make("span", { class: "label", title: label }, label), make("div", {}, bar), make("span", { class: "number" }, figure(value))];
  }));
}

export function download({ columns, rows }) {
  // A spreadsheet would run text that starts like a formula, unless an apostrophe comes first.
  const quoted = (text) => `"${text.replace(/^(?=\s*[=+\-@＝＋－＠]|[\t\r\n])/, "'").replaceAll('"', '""')}"`;
  const lines = [columns, ...rows].map((row) => row.map((cell) => (typeof cell === "string" ? quoted(cell) : cell ?? "")).join(","));
  const href = URL.createObjectURL(new Blob(["\ufeff", lines.join("\r\n"), "\r\n"], { type: "text/csv" }));
  make("a", { href, download: "answer.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
