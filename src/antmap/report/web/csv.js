// Some rows of pages.csv as a file, with the mark that Excel needs and no cell that runs as a formula.
import { cellOf, data, decode, regionOf } from "./data.js";
import { element } from "./dom.js";
import { webLinkOf } from "./links.js";

// The columns that `data.columns` leaves out.
const DERIVED_COLUMNS = {
  id: (page) => data.id[page],
  url: (page) => data.unlinkedUrl[page] ?? webLinkOf(page),
  title: (page) => data.title[page],
  topic: (page) => regionOf(page).topic,
  topic_name: (page) => regionOf(page).parent.name,
  subtopic: (page) => regionOf(page).subtopic ?? "",
  subtopic_name: (page) => (regionOf(page).subtopic === null ? "" : regionOf(page).name),
  x: (page) => data.x[page] + data.origin[0],
  y: (page) => data.y[page] + data.origin[1],
  revision: () => data.revision,
  word_count: (page) => data.length[page],
};

const quoted = (text) => `"${/^([\s\x1c-\x1f\x85]*[=+@-]|[\t\r])/.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;

function ownColumn(heading, name) {
  const valueOf = DERIVED_COLUMNS[name] ?? ((page) => cellOf(name, page));
  // Confidence comes as text, since Python and JavaScript spell some numbers differently.
  const spell = (value) => (typeof value === "number" || name === "confidence" ? value : quoted(value));
  return { heading, cell: (page) => spell(valueOf(page)) };
}

const csvColumns = () => [
  ...data.firstColumns.map((name) => ownColumn(name, name)),
  ...data.kept.map((column) => ({ heading: column.heading, cell: (page) => quoted(decode(column, page)) })),
  ...data.laterColumns.map(([heading, name]) => ownColumn(heading, name)),
];

function downloadCsv(pages) {
  const written = csvColumns();
  const lines = [
    written.map(({ heading }) => quoted(heading)),
    ...pages.map((page) => written.map(({ cell }) => cell(page))),
  ];
  const file = new Blob(["\ufeff", lines.map((cells) => `${cells.join()}\r\n`).join("")], { type: "text/csv" });
  const href = URL.createObjectURL(file);
  element("a", { href, download: "selection.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

export function downloadButton(pages) {
  const title = data.longestTitle ? `In a map this large, titles are cut at ${data.longestTitle} characters` : "";
  const onclick = () => downloadCsv(pages);
  return pages.length > 0 && element("button", { className: "download", title, onclick }, "Download CSV");
}
