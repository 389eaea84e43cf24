// Carrying pages to a topic: to its land, to its line in a list, or to the open sea for a new one.
import { regionOf, state } from "./data.js";
import { byId, counted, element, entry } from "./dom.js";
import { isIn, movePages, moveToNewTopic } from "./edit-commands.js";
import { numberOf } from "./edit-dialogs.js";
import { repaint } from "./frame.js";
import { pageNear } from "./pointers.js";

const COAST_PIXELS = 14; // nearer than this to land is not yet the open sea
const OPEN_SEA = { name: "a new topic", colour: "" };

export const cargoLabel = element("div", { id: "cargo", hidden: true });

/** Pages from elsewhere go to the topic, which finds their subtopics. Within their own they go to the subtopic. */
function regionAtSpot(point, pages) {
  const page = pageNear(...point, COAST_PIXELS);
  if (page < 0) return OPEN_SEA;
  const region = regionOf(page);
  return pages.every((one) => isIn(one, region.parent)) ? region : region.parent;
}

/** Null where dropping them would change nothing. */
function destination(point, pages) {
  const { left, top } = byId("map").getBoundingClientRect();
  const under = document.elementFromPoint(left + point[0], top + point[1]);
  const region = under === byId("map") ? regionAtSpot(point, pages) : under?.closest(".entry")?.region;
  return region && !pages.every((page) => isIn(page, region)) ? region : null;
}

function showCargo(point, pages, region) {
  const count = counted(pages.length, "page");
  cargoLabel.replaceChildren(region ? entry(`Move ${count} to ${region.name}`, region.colour) : count);
  cargoLabel.hidden = false;
  const { left, top } = byId("map").getBoundingClientRect();
  const room = document.body.clientWidth - cargoLabel.offsetWidth;
  cargoLabel.style.left = `${Math.max(Math.min(left + point[0] - cargoLabel.offsetWidth / 2, room), 0)}px`;
  cargoLabel.style.top = `${Math.max(top + point[1] - 64, 0)}px`; // above a finger
}

/** The land and the lines of the place where the pages would go. */
function markDestination(region) {
  if (region === state.destination) return;
  state.destination = region;
  repaint();
  for (const line of document.querySelectorAll(".entry")) line.classList.toggle("target", line.region === region);
}

/** A gesture, as edit-pointers.js takes it. */
export function dragGesture(start, pages) {
  let region = null;
  const cancel = () => {
    cargoLabel.hidden = true;
    document.body.classList.remove("carrying");
    markDestination(null);
  };
  document.body.classList.add("carrying");
  showCargo(start, pages, null);
  return {
    cancel,
    move(point) {
      region = destination(point, pages);
      showCargo(point, pages, region);
      markDestination(region);
    },
    end() {
      cancel();
      if (region === OPEN_SEA) moveToNewTopic(pages);
      else if (region) movePages(pages, { to: numberOf(region) });
    },
  };
}
