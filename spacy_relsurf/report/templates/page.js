"use strict";

const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

// A section that shows a page of its items at a time, narrowed by its search box and its menu.
function setUpList(section) {
  const pageSize = Number(section.dataset.list);
  const [search, menu, status, more] = ["input", "select", "[role=status]", "[data-more]"].map(
    (selector) => section.querySelector(selector),
  );
  const items = [...section.querySelectorAll("[data-item]")];
  const texts = items.map((item) =>
    fold([...item.querySelectorAll("[data-search]")].map((part) => part.textContent).join(" ")),
  );
  let shown = [];

  function show(limit) {
    const words = fold(search.value).split(/\s+/);
    const matches = items.filter(
      (item, i) =>
        (!menu?.value || item.dataset.item === menu.value) &&
        words.every((word) => texts[i].includes(word)),
    );
    shown = matches.slice(0, limit);
    const visible = new Set(shown);
    for (const item of items) item.hidden = !visible.has(item);
    status.textContent = matches.length
      ? `Showing ${shown.length.toLocaleString("en")} of ${matches.length.toLocaleString("en")}`
      : "Nothing matches";
    more.hidden = shown.length === matches.length;
  }

  section.addEventListener("input", () => show(pageSize));
  more.addEventListener("click", () => {
    const before = shown.length;
    show(before + 5 * pageSize);
    const first = shown[before];
    (first.matches("[tabindex]") ? first : first.querySelector("summary")).focus();
  });
  // A link may lead to an item that is not on show.
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a");
    const target = link && document.querySelector(link.getAttribute("href"));
    if (target?.hidden && section.contains(target)) {
      search.value = "";
      show(Math.max(pageSize, items.indexOf(target) + 1));
    }
  });
  show(pageSize);
}

document.querySelectorAll("[data-list]").forEach(setUpList);

for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", async () => {
    const line = button.previousElementSibling;
    // The selection is of use where the browser refuses the clipboard.
    getSelection().selectAllChildren(line);
    await navigator.clipboard.writeText(line.textContent);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
}
