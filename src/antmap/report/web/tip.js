// The tip under the pointer.
import { regionOf, titleOf } from "./data.js";
import { byId, element, paragraph } from "./dom.js";

export function showTip(page, x, y) {
  const tip = byId("tip");
  tip.hidden = page < 0;
  if (tip.hidden) return;
  const region = regionOf(page);
  const place = region.subtopic === null ? region.name : `${region.parent.name} › ${region.name}`;
  tip.replaceChildren(element("b", { dir: "auto" }, titleOf(page).slice(0, 160)), paragraph(place, "faint"));
  const room = tip.parentElement;
  tip.style.left = `${Math.max(0, Math.min(x + 14, room.clientWidth - tip.offsetWidth - 4))}px`;
  tip.style.top = `${y + tip.offsetHeight + 20 > room.clientHeight ? y - tip.offsetHeight - 10 : y + 16}px`;
}
