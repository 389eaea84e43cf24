// The keyboard.
import { camera, pan, showAll, zoom } from "./camera.js";
import { data, pageAt, state } from "./data.js";
import { byId } from "./dom.js";
import { freeRoom, redraw } from "./frame.js";
import { stepInList } from "./lists.js";
import { pageNear } from "./pointers.js";
import { searchTyped } from "./sidebar.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** With a page open, arrows step to the next page that way; otherwise they move the map. */
function pressArrow([right, down], actions) {
  if (state.opened < 0) return pan(-80 * right, -80 * down);
  for (let steps = 1; steps < 60; steps += 1) {
    const page = pageAt(data.x[state.opened] + right * steps, data.y[state.opened] + down * steps);
    if (page >= 0) return actions.stepToPage(page);
  }
}

/** Each press undoes one thing: the open page, the search if the reader is in it, the selection, and any search. */
function pressEscape(target, actions) {
  if (state.opened >= 0) actions.close();
  else if (byId("matches").contains(target)) byId("search").focus();
  else if (state.selection && !(target === byId("search") && target.value)) actions.close();
  else {
    byId("search").value = "";
    actions.search("");
  }
}

async function enterMatches(opensFirst, actions) {
  await searchTyped(actions);
  const first = byId("matches").querySelector(".entry");
  first?.focus();
  if (opensFirst) first?.click();
}

function moveInList(target, step) {
  if (!stepInList(target, step) && step < 0 && byId("matches").contains(target)) byId("search").focus();
}

/** Whether the key did anything. */
function pressKey(key, target, actions) {
  const isOnMap = target === byId("map") || target === document.body;
  const [right, down] = ARROWS[key] ?? [0, 0];
  if (key === "Escape") pressEscape(target, actions);
  else if (target === byId("search") && (key === "Enter" || down > 0)) enterMatches(key === "Enter", actions);
  else if (target.matches("input, select")) return false;
  else if (key === "/") {
    byId("search").focus();
    byId("search").select();
  } else if (key === "+" || key === "=") zoom(1.5);
  else if (key === "-") zoom(1 / 1.5);
  else if (key === "0") showAll(freeRoom());
  else if (down && target.matches("button.entry")) moveInList(target, down);
  else if (right && byId("panel").contains(target))
    byId("panel")
      .querySelector(right > 0 ? ".steps .next" : ".steps .previous")
      ?.click();
  else if (key in ARROWS && isOnMap) pressArrow(ARROWS[key], actions);
  else if (key === "Enter" && isOnMap) {
    const page = pageNear(camera.width / 2, camera.height / 2, camera.height / 2);
    if (state.opened >= 0) byId("panel").focus();
    else if (page >= 0) actions.openPage(page);
  } else return false;
  return true;
}

export function listenToKeys(actions) {
  document.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (!pressKey(event.key, event.target, actions)) return;
    event.preventDefault();
    redraw();
  };
}
