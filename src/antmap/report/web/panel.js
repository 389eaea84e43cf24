// The panel shows the open page, or else the selection.
import { downloadButton } from "./csv.js";
import { state } from "./data.js";
import { byId, chips, counted, element, paragraph, section } from "./dom.js";
import { pageList, regionEntry, stepper } from "./lists.js";
import { pageDetails } from "./page-details.js";
import { trendSection } from "./trend.js";

const panel = byId("panel");
// Kept while a page covers it, so that its list is where the reader left it.
let selectionView = { listed: null };

function selectionDetails(actions) {
  const { name, pages, region } = state.selection;
  const all = counted(pages.length, "page");
  const some = state.listed.length.toLocaleString("en");
  const count = state.found ? `${some} found among ${all}` : state.span ? `${some} of ${all} in the chosen time` : all;
  const parts = (region?.parts ?? []).map((part) => regionEntry(part, () => actions.goToRegion(part)));
  return [
    element("h2", { dir: "auto" }, name),
    paragraph(region?.description),
    element("p", { className: "row" }, count, downloadButton(state.listed)),
    actions.editButtons?.(),
    ...trendSection(region),
    ...section("Keywords", chips(region?.keywords ?? [])),
    ...section("Subtopics", ...parts),
    ...section("Pages", pageList(state.listed, actions)),
  ];
}

/** Previous and Next, if the open page is one of those listed. */
function listSteps(actions) {
  const listed = state.listed ?? [];
  const place = listed.indexOf(state.opened);
  if (place < 0 || listed.length < 2) return null;
  const stepTo = (page, button) => () => {
    actions.stepToPage(page);
    panel.querySelector(`.steps ${button}`).focus();
  };
  const goBack = place > 0 && stepTo(listed[place - 1], ".previous");
  const goOn = place + 1 < listed.length && stepTo(listed[place + 1], ".next");
  return stepper("steps", `${(place + 1).toLocaleString("en")} of ${listed.length.toLocaleString("en")}`, goBack, goOn);
}

function panelParts(actions) {
  if (state.opened >= 0) return [listSteps(actions), ...pageDetails(state.opened, actions)];
  if (!state.selection) return [];
  const { listed, unit } = state;
  if (selectionView.listed !== listed || selectionView.unit !== unit)
    selectionView = { listed, unit, parts: selectionDetails(actions) };
  return selectionView.parts;
}

export function showPanel(actions) {
  const hadFocus = panel.contains(document.activeElement);
  const parts = panelParts(actions).filter(Boolean);
  const close = element("button", { className: "close", ariaLabel: "Close", onclick: actions.close }, "✕");
  panel.replaceChildren(close, ...parts);
  panel.hidden = parts.length === 0;
  panel.scrollTop = 0;
  document.body.classList.toggle("has-panel", !panel.hidden);
  document.body.classList.toggle("has-page", state.opened >= 0);
  if (hadFocus) (panel.hidden ? byId("map") : panel).focus();
}
