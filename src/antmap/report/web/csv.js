// Some pages as a CSV file, made like pages.csv: with the mark that Excel needs, and no cell that runs as a formula.
import { data, decode, isWeb, linkOf, regionOf } from "./data.js";
import { element } from "./dom.js";

const CSV_COLUMNS = [
  ["id", (page) => data.id[page]],
  ["url", (page) => (isWeb(linkOf(page)) ? linkOf(page) : "")],
  ["title", (page) => data.title[page]],
  ["topic", (page) => regionOf(page).topic],
  ["topic_name", (page) => regionOf(page).parent.name],
  ["subtopic", (page) => regionOf(page).subtopic ?? ""],
  ["subtopic_name", (page) => (regionOf(page).subtopic === null ? "" : regionOf(page).name)],
  ["confidence", (page) => data.confidence[page] / 100],
  ["word_count", (page) => data.length[page]],
  ["duplicate_of", (page) => data.id[data.original[page]] ?? ""],
  ...["language", "date", "flags", "source"].map((name) => [name, (page) => decode(data[name], page)]),
  ...data.kept.map(([name, column]) => [name, (page) => decode(column, page)]),
];

const csvCell = (value) =>
  typeof value === "number" ? value : `"${/^(\s*[=+@-]|[\t\r])/.test(value) ? "'" : ""}${value.replaceAll('"', '""')}"`;

export function downloadCsv(pages) {
  const lines = [
    CSV_COLUMNS.map(([name]) => name),
    ...pages.map((page) => CSV_COLUMNS.map(([, valueOf]) => valueOf(page))),
  ];
  const file = new Blob(["\ufeff", lines.map((cells) => `${cells.map(csvCell).join()}\r\n`).join("")], {
    type: "text/csv",
  });
  const href = URL.createObjectURL(file);
  element("a", { href, download: "selection.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}
