// The search box, the choice of colours, and the tree of topics.
import { colourings } from "./colours.js";
import { data, pageCount, search, topics } from "./data.js";
import { byId, counted, element, entry } from "./dom.js";
import { downloadButton, pageEntries } from "./panel.js";

export function openLists(isOpen) {
  byId("sidebar").classList.toggle("open", isOpen);
  byId("menu").ariaExpanded = isOpen;
}

function branch(topic, actions) {
  const line = (region) => entry(region.name, region.colour, region.pages, () => actions.goToRegion(region));
  const twigs = element("div", { className: "twigs", hidden: true }, ...topic.parts.map(line));
  const twist = element(
    "button",
    { className: "twist", ariaExpanded: false, ariaLabel: `Subtopics of ${topic.name}` },
    "›",
  );
  twist.style.visibility = topic.parts.length ? "" : "hidden";
  twist.onclick = () => {
    twist.ariaExpanded = twigs.hidden;
    twigs.hidden = !twigs.hidden;
  };
  return element("div", {}, element("div", { className: "branch" }, twist, line(topic)), twigs);
}

export function runSearch(actions) {
  const query = byId("search").value.trim();
  const found = query ? search(query) : null;
  const heading =
    found &&
    element(
      "div",
      { className: "row" },
      `${counted(found.length, "page")} found`,
      found.length > 0 && downloadButton(found),
    );
  byId("matches").replaceChildren(...(found ? [heading, ...pageEntries(found, actions).filter(Boolean)] : []));
  actions.light(found);
}

export function buildSidebar(actions) {
  document.title = `${data.name} – antmap`;
  byId("name").textContent = data.name;
  byId("totals").textContent = `${counted(pageCount, "page")} in ${counted(topics.length, "topic")}`;
  byId("tree").append(...topics.map((topic) => branch(topic, actions)));
  byId("menu").onclick = () => openLists(byId("menu").ariaExpanded !== "true");
  byId("search").oninput = () => runSearch(actions);
  byId("search").onkeydown = (event) => {
    if (event.key !== "Enter") return;
    byId("matches").querySelector("button.entry")?.click();
  };
  byId("colour").append(...colourings.map(([name]) => element("option", {}, name)));
  byId("colour").onchange = () => {
    const { colours, legend } = colourings[byId("colour").selectedIndex][1]();
    byId("legend").replaceChildren(...legend);
    actions.recolour(colours);
  };
  byId("colour").onchange();
}
