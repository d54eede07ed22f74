// Shows the views that Python wrote. All wording, folding and figures come ready made, and text stays text.
const { kinds, views } = JSON.parse(document.getElementById("data").textContent);
const EVERYTHING = 0;
const ROWS_AT_ONCE = 20;
const PARTNERS_SHOWN = 6;
const ITEMS_OFFERED = 10;
const byId = (id) => document.getElementById(id);
const bounds = [...document.querySelectorAll("[data-field]")];
const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

let view, chosen, sorting, unfolded, limit;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

const text = (tag, textContent, className = "") => element(tag, { textContent, className });
const button = (textContent, onclick, className = "link") =>
  element("button", { type: "button", textContent, onclick, className });
const fill = (id, children) => byId(id).replaceChildren(...children);
const columnOf = (field) => view.columns.findIndex((column) => column.field === field);
const lineage = (node) => (node < 0 ? [] : [...lineage(view.nodes[node].parent), node]);
const pathOf = (node) =>
  lineage(node)
    .slice(1)
    .map((step) => view.nodes[step].name)
    .join(" > ");
const aligned = (column) => (column.numeric ? "number" : "");

// The answer

function showView(index) {
  view = views[index];
  sorting = null;
  for (const [place, tab] of [...byId("tabs").children].entries()) tab.ariaPressed = place === index;
  byId("source").textContent = view.source;
  fill("answer", view.answer.map(answerCard));
  const pieces = [...view.summary, view.caution].join(" ").split(/`([^`]+)`/);
  fill(
    "summary",
    pieces.map((piece, place) => text(place % 2 ? "code" : "span", piece)),
  );
  byId("hint").textContent = view.hint;
  byId("left-out").textContent = view.leftOut;
  byId("meanings").textContent = view.meanings.join(" ");
  byId("explorer").hidden = !view.rows.length;
  byId("chooser").hidden = view.nodes.length < 2;
  byId("chooser-title").textContent = view.isFlat ? "Look at one item" : "Drill down, or look at one item";
  setUpFilters();
  choose(EVERYTHING);
}

function answerCard({ title, headlines = [], table }) {
  const relations = new Set(headlines.map(({ row }) => view.rows[row].relation));
  const tone = table ? "tabular" : relations.size === 1 ? [...relations][0] : "";
  const items = headlines.map(({ row, remarks }) => finding(view.rows[row], view.rows[row].name, remarks));
  const body = table ? plainTable(table) : items.length && element("ul", { className: "findings" }, ...items);
  return element("section", { className: `card ${tone}` }, text("h2", title), body);
}

function finding(row, name, remarks) {
  const field = ["rate", "confidence", row.relation ? "lift" : "support"].find((f) => columnOf(f) >= 0);
  const isWhole = row.relation === "whole" && field === "lift";
  const badge = !isWhole && element("span", { className: "badge", title: field }, row.cells[columnOf(field)]);
  const notes = remarks.map((remark) => text("small", remark));
  const words = element(
    "div",
    {},
    button(name, () => select(row)),
    row.sentence,
    ...notes,
  );
  return element("li", { className: row.relation }, badge, words);
}

function plainTable({ columns, lines }) {
  const head = element("tr", {}, ...columns.map((column) => text("th", column.title, aligned(column))));
  const body = lines.map(({ cells, remarks }) => {
    const drawn = cells.map((cell, place) => text("td", cell, aligned(columns[place])));
    drawn[0].append(...remarks.map((remark) => text("small", remark)));
    return element("tr", {}, ...drawn);
  });
  return (
    lines.length && element("div", { className: "scrolls", tabIndex: 0 }, element("table", {}, head, ...body))
  );
}

// One item or class

function choose(node) {
  chosen = node;
  const steps = node === EVERYTHING ? [] : lineage(node);
  const above = steps
    .slice(0, -1)
    .map((step) => button(view.nodes[step].name || "Everything", () => goTo(step)));
  const here = steps.length
    ? [text("strong", view.nodes[node].name), text("small", view.nodes[node].seen)]
    : [];
  fill("trail", [...above.flatMap((step) => [step, "›"]), ...here]);
  const children = [...view.nodes.keys()].filter((child) => view.nodes[child].parent === node);
  children.sort((a, b) => view.nodes[b].size - view.nodes[a].size);
  fill("children", children.slice(0, view.isFlat ? ITEMS_OFFERED : undefined).map(childButton));
  fill("partners", steps.length ? ["together", "apart"].flatMap(partners) : []);
  byId("item").value = "";
  byId("listing-title").textContent = steps.length
    ? `Findings with ${view.nodes[node].name}`
    : "All findings";
  draw(byId("figures"), view.nodes[node].figures, "card");
  refilter();
}

function goTo(node) {
  byId("detail").close();
  choose(node);
  byId("trail").firstChild ? byId("trail").focus({ preventScroll: true }) : byId("item").focus();
  byId("chooser").scrollIntoView({ block: "nearest" });
}

function childButton(node) {
  const made = button(view.nodes[node].name, () => goTo(node), "");
  made.append(element("small", { title: "findings" }, view.nodes[node].size.toLocaleString("en")));
  return made;
}

function partners(relation) {
  const own = view.rows.filter((row) => row.nodes.includes(chosen));
  if (!own.some((row) => row.relation)) return [];
  const rows = own.filter((row) => row.relation === relation);
  if (!rows.length && !view.nothing) return [];
  const items = rows.slice(0, PARTNERS_SHOWN).map((row) => {
    const isPair = row.nodes.length === 2 && view.kind === "dependencies";
    const name = isPair ? view.nodes[row.nodes.find((node) => node !== chosen)].name : row.name;
    return finding(row, name, []);
  });
  const more = rows.length - items.length;
  const note = rows.length ? more && `${more} more in the table below.` : view.nothing;
  const list = element("ul", { className: "findings" }, ...items);
  return element(
    "div",
    { className: relation },
    text("h3", view.relations[relation]),
    list,
    note && text("small", note),
  );
}

// Figures

function draw(place, figures, className) {
  for (const old of place.querySelectorAll(".js-plotly-plot")) Plotly.purge(old);
  place.replaceChildren();
  for (const [kind, figure] of Object.entries(figures)) {
    const { title, caption, template } = kinds[kind];
    const plot = element("div", { className: kind });
    const words = element("figcaption", {}, text("h2", title), text("small", caption));
    const frame = element(
      "div",
      { className: "scrolls", role: "img", ariaLabel: `${title} ${caption}` },
      plot,
    );
    place.append(element("figure", { className }, words, frame));
    const { data, layout } = structuredClone(figure);
    plot.style.height = `${layout.height ?? template.layout.height}px`;
    Plotly.newPlot(plot, data, { ...layout, template }, { displayModeBar: false, responsive: true });
    if (kind !== "course") plot.on("plotly_click", ({ points }) => select(view.rows[points[0].customdata]));
    plot.on("plotly_clickannotation", ({ annotation }) => goTo(Number(annotation.name)));
  }
}

function select(row) {
  if (!row) return;
  const facts = view.columns.map(({ title }, place) =>
    element("div", {}, text("dt", title), text("dd", row.cells[place])),
  );
  const actions = row.nodes.map((node) => button(`Look at ${view.nodes[node].name}`, () => goTo(node), ""));
  const figures = element("div");
  byId("detail-name").textContent = row.name;
  fill("detail-body", [
    text("p", row.sentence ?? ""),
    text("small", row.remark ?? ""),
    element("dl", {}, ...facts),
    figures,
    element("div", { className: "actions" }, ...actions),
  ]);
  byId("detail").showModal();
  draw(figures, row.figures ?? {}, "");
}

// The table

function setUpFilters() {
  const present = Object.keys(view.relations).filter((way) => view.rows.some((row) => row.relation === way));
  fill("direction", [new Option("Any", ""), ...present.map((way) => new Option(view.relations[way], way))]);
  byId("direction").parentNode.hidden = !present.length;
  for (const input of bounds) {
    input.value = "";
    input.parentNode.hidden = columnOf(input.dataset.field) < 0;
  }
  fill(
    "items",
    [...view.nodes.keys()].slice(1).map((node) => new Option(view.nodes[node].code, pathOf(node))),
  );
  const columns = [{ title: view.firstColumn ?? "finding" }, ...view.columns];
  const heads = columns.map((column, place) =>
    element(
      "th",
      { scope: "col", className: aligned(column) },
      button(column.title, () => sortBy(place - 1)),
    ),
  );
  fill("head", [element("tr", {}, ...heads)]);
}

function sortBy(place) {
  const column = view.columns[place];
  const usual = column?.numeric && column.field !== "log_p" ? -1 : 1;
  sorting = { place, sign: sorting?.place === place ? -sorting.sign : usual };
  for (const [index, head] of [...byId("head").firstChild.children].entries()) {
    head.ariaSort = index - 1 === place ? (sorting.sign > 0 ? "ascending" : "descending") : null;
  }
  refilter();
}

function compare(first, second) {
  const [a, b] = [first, second].map((row) => (sorting.place < 0 ? row.name : row.values[sorting.place]));
  if (a === null || b === null) return (a === null) - (b === null);
  return sorting.sign * (typeof a === "string" ? a.localeCompare(b) : a - b);
}

function matching() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const direction = byId("direction").value;
  const tests = bounds
    .filter((input) => input.value)
    .map(({ value, dataset }) => {
      // Moving the point in the text keeps 7% equal to 0.07.
      const bound = "percent" in dataset ? Number(`${value}e-2`) || value / 100 : Number(value);
      const place = columnOf(dataset.field);
      return (row) => ("most" in dataset ? row.values[place] <= bound : row.values[place] >= bound);
    });
  const rows = view.rows.filter((row) => {
    const texts = row.values.filter((value) => typeof value === "string");
    const found = [
      row.name,
      ...texts,
      ...(row.codes ?? []),
      ...row.nodes.map((node) => view.nodes[node].code),
    ]
      .join(" ")
      .toLowerCase();
    return (
      words.every((word) => found.includes(word)) &&
      (!direction || row.relation === direction) &&
      (chosen === EVERYTHING || row.nodes.some((node) => lineage(node).includes(chosen))) &&
      tests.every((test) => test(row))
    );
  });
  return sorting ? rows.sort(compare) : rows;
}

function refilter() {
  limit = ROWS_AT_ONCE;
  unfolded = new Set();
  list();
}

// Of the rows that repeat each other, the first that passes the filters stands for the rest.
function list() {
  const rows = matching();
  const families = new Map();
  for (const row of rows) families.get(row.family)?.push(row) ?? families.set(row.family, [row]);
  const nFolded = rows.length - families.size;
  byId("status").textContent =
    counted(rows.length, "finding") +
    (nFolded ? `, ${nFolded.toLocaleString("en")} of them folded under a related one` : "");
  fill("rows", [...families.values()].slice(0, limit).flatMap(familyLines));
  byId("more").hidden = families.size <= limit;
}

function familyLines([first, ...rest]) {
  const line = tableLine(first, "");
  if (!rest.length) return [line];
  const isOpen = unfolded.has(first.family);
  const toggle = () => {
    isOpen ? unfolded.delete(first.family) : unfolded.add(first.family);
    list();
    byId(`unfold-${first.family}`).focus();
  };
  const unfold = button(
    `${isOpen ? "Hide" : "Show"} ${view.kind === "rules" ? "the reverse" : counted(rest.length, "related finding")}`,
    toggle,
    "link unfold",
  );
  line.firstChild.append(Object.assign(unfold, { id: `unfold-${first.family}`, ariaExpanded: isOpen }));
  return [line, ...(isOpen ? rest.map((row) => tableLine(row, "folded")) : [])];
}

function tableLine(row, className) {
  const name = element(
    "td",
    {},
    button(row.name, () => select(row)),
    row.remark && text("small", row.remark),
  );
  const cells = row.cells.map((cell, place) => {
    const column = view.columns[place];
    const shown = text("span", cell, column.field === "lift" ? `badge ${row.relation}` : "");
    return element("td", { className: aligned(column) }, shown);
  });
  return element("tr", { className }, name, ...cells);
}

function download() {
  // The mark at the start tells a spreadsheet that the file is UTF-8.
  const lines = [`\ufeff${view.csvHeader}`, ...matching().map((row) => row.csv), ""];
  const href = URL.createObjectURL(new Blob([lines.join("\r\n")], { type: "text/csv" }));
  element("a", { href, download: `${view.kind}.csv` }).click();
}

function chooseTyped() {
  const typed = byId("item").value.trim().toLowerCase();
  const nodes = [...view.nodes.keys()].slice(1);
  const spellings = (node) =>
    [pathOf(node), view.nodes[node].name, view.nodes[node].code].map((s) => s.toLowerCase());
  // "male" must not find "female".
  const startsWord = (name) =>
    name
      .split(typed)
      .slice(0, -1)
      .some((before) => !/\p{Ll}$/u.test(before));
  const node =
    nodes.find((each) => spellings(each)[0] === typed) ??
    nodes.find((each) => spellings(each).includes(typed)) ??
    nodes.find((each) => spellings(each)[1].split(/ > |=/).at(-1) === typed) ??
    nodes.find((each) => startsWord(spellings(each)[1]));
  if (typed && node) goTo(node);
  else if (typed)
    fill("partners", [text("div", `No finding on this page has such an item. ${view.mirrors}`)]);
}

if (views.length > 1)
  fill(
    "tabs",
    views.map(({ tab }, index) => button(tab, () => showView(index), "")),
  );
byId("item").onchange = chooseTyped;
byId("filters").oninput = refilter;
byId("download").onclick = download;
byId("close").onclick = () => byId("detail").close();
byId("more").onclick = () => {
  limit += 4 * ROWS_AT_ONCE;
  list();
};
showView(0);
