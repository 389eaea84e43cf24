// The search box and its results, the choice of colours and its legend, and the tree of topics.
import { colouringNames, legendOf } from "./colours.js";
import { downloadButton } from "./csv.js";
import { data, pageCount, state, topics } from "./data.js";
import { byId, counted, element, entry, paragraph } from "./dom.js";
import { pageList, regionEntry } from "./lists.js";
import { inSpan } from "./periods.js";
import { legendSelection } from "./selections.js";

const TYPING_MILLISECONDS = 150; // a server is asked only when the reader pauses
let typingTimer;
const unfolded = new Set(); // topics, by number

/** On a narrow screen the tree of topics is folded away. */
export function openTree(isOpen) {
  byId("sidebar").classList.toggle("open", isOpen);
  byId("menu").ariaExpanded = isOpen;
}

function branch(topic, actions) {
  const line = (region) => regionEntry(region, () => actions.goToRegion(region));
  const twigs = element("div", { className: "twigs", hidden: !unfolded.has(topic.topic) });
  // Only once they show, since the slider draws the tree anew at each step.
  const fill = () => twigs.hidden || twigs.replaceChildren(...topic.parts.map(line));
  fill();
  const twist = element(
    "button",
    { className: "twist", ariaExpanded: !twigs.hidden, ariaLabel: `Subtopics of ${topic.name}` },
    "›",
  );
  twist.style.visibility = topic.parts.length ? "" : "hidden";
  twist.onclick = () => {
    twist.ariaExpanded = twigs.hidden;
    twigs.hidden = !twigs.hidden;
    fill();
    if (!unfolded.delete(topic.topic)) unfolded.add(topic.topic);
  };
  return element("div", {}, element("div", { className: "branch" }, twist, line(topic)), twigs);
}

export function showMatches(actions) {
  const { found, listed, selection } = state;
  if (!found) return byId("matches").replaceChildren();
  const wide = (text, onclick) => element("button", { className: "wide", onclick }, text);
  const count = `${counted(listed.length, "page")} found${selection ? ` in “${selection.name}”` : ""}`;
  const widen = () => {
    actions.select(null);
    if (state.span) actions.chooseSpan();
  };
  const parts = [
    element("div", { className: "row" }, count, downloadButton(listed)),
    !selection && actions.editButtons?.({ pages: listed }),
    paragraph(found.note, "count"),
    found.pages.length > listed.length &&
      wide(`Show all ${found.pages.length.toLocaleString("en")} on the whole map`, widen),
    pageList(listed, actions),
    found.more > 0 && wide("Also look inside longer words", () => actions.search(state.query, true)),
  ];
  byId("matches").replaceChildren(...parts.filter(Boolean));
}

export function markLegend() {
  const legend = legendOf(state.colouring);
  byId("legend")
    .querySelectorAll(".entry")
    .forEach((line, place) => (line.ariaPressed = legend[place] === state.selection?.row));
}

export function showLegend(actions) {
  const toggle = (row) => actions.select(row === state.selection?.row ? null : legendSelection(state.colouring, row));
  const lines = legendOf(state.colouring).map((row) =>
    entry(row.label, row.colour, inSpan(row.pages).length, () => toggle(row)),
  );
  byId("colour").value = state.colouring;
  byId("legend").replaceChildren(...lines);
  markLegend();
}

/** Search for what is in the box, unless its results are shown already. */
export async function searchTyped(actions) {
  clearTimeout(typingTimer);
  const query = byId("search").value.trim();
  if (query !== (state.found?.query ?? "") || query !== state.query) await actions.search(query);
}

export function showTree(actions) {
  byId("tree").replaceChildren(...topics.map((topic) => branch(topic, actions)));
}

export function showContents() {
  document.title = `${data.name} – antmap`;
  byId("name").textContent = data.name;
  byId("totals").textContent = `${counted(pageCount, "page")} in ${counted(topics.length, "topic")}`;
  byId("colour").replaceChildren(...colouringNames.map((name) => element("option", { value: name }, name)));
}

export function buildSidebar(actions) {
  showContents();
  byId("menu").onclick = () => openTree(byId("menu").ariaExpanded !== "true");
  byId("search").oninput = () => {
    if (!data.served) return searchTyped(actions);
    clearTimeout(typingTimer);
    typingTimer = setTimeout(() => searchTyped(actions), TYPING_MILLISECONDS);
  };
  byId("colour").onchange = () => actions.colourBy(byId("colour").value);
}
