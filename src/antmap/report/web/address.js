// The view as the part of the address after "#", so that reloading, Back and a copied address all keep it.
import { camera } from "./camera.js";
import { data, state } from "./data.js";
import { spanLabels, usualUnit } from "./periods.js";

// A map in a notebook has no address of its own, and must not add to the notebook's history.
const hasAddress = location.protocol !== "about:";
const REST_MILLISECONDS = 250; // browsers refuse a page that rewrites its address at every frame
let restTimer;

/** The cell in the middle of the view, and the scale. */
function cameraField() {
  const x = (camera.width / 2 - camera.left) / camera.scale;
  const y = (camera.height / 2 - camera.top) / camera.scale;
  return [x, y, camera.scale].map((number) => Number(number.toFixed(3))).join("_");
}

function addressOfView() {
  const isOverview = camera.showsAll && !state.selection && state.opened < 0;
  const [from, to] = spanLabels();
  const fields = {
    ...state.selection?.fields,
    page: data.id[state.opened],
    q: state.query || null,
    inside: state.looksInsideWords ? "words" : null,
    colour: state.colouring === "Topic" ? null : state.colouring,
    unit: state.unit === usualUnit() ? null : state.unit,
    from,
    to,
    at: isOverview ? null : camera.showsAll ? "all" : cameraField(),
  };
  const address = new URL(location.href);
  address.hash = new URLSearchParams(
    Object.entries(fields).filter(([, value]) => value !== null && value !== undefined),
  );
  return address.href;
}

/** With `isStep`, Back returns to the view before this one. */
export function writeAddress(isStep = false) {
  clearTimeout(restTimer);
  if (!hasAddress || addressOfView() === location.href) return;
  if (isStep) history.pushState(null, "", addressOfView());
  else history.replaceState(null, "", addressOfView());
}

export function writeAddressAtRest() {
  clearTimeout(restTimer);
  restTimer = setTimeout(writeAddress, REST_MILLISECONDS);
}

export const readAddress = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
