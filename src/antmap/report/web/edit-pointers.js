// Which presses on the map are edits. Those are kept from pointers.js, which would move the map.
// A gesture has `move(point)`, `end()` and `cancel()`.
import { fromData, state } from "./data.js";
import { byId } from "./dom.js";
import { dragGesture } from "./edit-drag.js";
import { isLassoOn, isPicked, lassoGesture, togglePicked } from "./edit-lasso.js";
import { isSaving } from "./edit-status.js";
import { isSelecting, pageNear, slackOf } from "./pointers.js";
import { showTip } from "./tip.js";

const HOLD_MILLISECONDS = 400; // as long as a phone waits before it lifts an icon

let editPress = null; // `begin` makes its gesture once it has moved; without one it is left to move the map
let swallowsClick = false;

function pointOf({ clientX, clientY }) {
  const { left, top } = byId("map").getBoundingClientRect();
  return [clientX - left, clientY - top];
}

/** The pages that a drag from this one carries at once. A whole topic or all hits would leave no land to pan by. */
function chosenWith(page) {
  if (isPicked(page) && !state.selection.row && state.listed.includes(page)) return state.listed;
  return page === state.opened ? [page] : null;
}

/** False if there was none. */
export function cancelGesture() {
  const gesture = editPress?.gesture;
  clearTimeout(editPress?.timer);
  gesture?.cancel();
  if (gesture)
    editPress.gesture = { move() {}, end() {}, cancel() {} }; // the rest of this press does nothing
  else editPress = null;
  return Boolean(gesture);
}

function pressDown(event) {
  cancelGesture(); // a second finger zooms
  editPress = null;
  swallowsClick = false;
  if (event.target !== byId("map") || !event.isPrimary || event.button !== 0 || isSaving()) return;
  const start = pointOf(event);
  const page = pageNear(...start);
  if (isLassoOn() || event.altKey) editPress = { start, begin: () => lassoGesture(start, event.shiftKey) };
  else if (page >= 0 && !event.shiftKey && !isSelecting()) {
    const chosen = chosenWith(page);
    const isHit = state.found && state.listed.includes(page);
    const begin = () => dragGesture(start, chosen ?? (isHit ? state.listed : [page]));
    const lift = () => {
      showTip(-1);
      editPress.gesture ??= begin();
    };
    editPress = { start, begin: chosen && begin, timer: setTimeout(lift, HOLD_MILLISECONDS) };
  }
}

function pressMove(event) {
  if (!editPress) return;
  const point = pointOf(event);
  const { start, begin } = editPress;
  if (Math.hypot(point[0] - start[0], point[1] - start[1]) > slackOf(event.pointerType)) {
    if (!begin && !editPress.gesture) return cancelGesture();
    showTip(-1);
    editPress.gesture ??= begin();
    swallowsClick = true;
  }
  if (swallowsClick) editPress.gesture.move(point);
  if (begin || editPress.gesture) event.stopPropagation();
}

function pressUp(event) {
  if (event.type === "pointerup" && swallowsClick) editPress?.gesture.end();
  cancelGesture();
  editPress = null;
}

function pressClick(event) {
  if (event.target !== byId("map")) return;
  const page = pageNear(...pointOf(event));
  const picks = page >= 0 && (event.ctrlKey || event.metaKey || isLassoOn());
  if (swallowsClick || picks) event.stopPropagation();
  if (swallowsClick || !picks) return;
  const { opened } = state;
  state.opened = -1;
  if (opened >= 0 && opened !== page && !isPicked(opened)) togglePicked(opened);
  togglePicked(page);
}

export function listenToGestures() {
  fromData(cancelGesture); // its pages may have other numbers now
  const listeners = {
    pointerdown: pressDown,
    pointermove: pressMove,
    pointerup: pressUp,
    pointercancel: pressUp,
    click: pressClick,
    dblclick: (event) => (event.ctrlKey || event.metaKey || isLassoOn()) && event.stopPropagation(),
    contextmenu: (event) => editPress && event.preventDefault(), // which a phone opens on a long press
  };
  for (const [type, listener] of Object.entries(listeners))
    byId("map").parentElement.addEventListener(type, listener, { capture: true });
}
