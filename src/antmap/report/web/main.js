// Starting the map.
import { actions, restoreView } from "./actions.js";
import { camera, centreOf } from "./camera.js";
import { data, pageWithId, state } from "./data.js";
import { byId } from "./dom.js";
import { fitCanvas, setDark } from "./frame.js";
import { listenToKeys } from "./keys.js";
import { drawnLabels } from "./labels.js";
import { listenToPointers } from "./pointers.js";
import { buildSidebar } from "./sidebar.js";
import { listenToSlider } from "./slider.js";

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.onchange = () => setDark(prefersDark.matches);
prefersDark.onchange();
buildSidebar(actions);
listenToPointers(actions);
listenToKeys(actions);
listenToSlider(actions);
addEventListener("popstate", restoreView);
restoreView();
new ResizeObserver(fitCanvas).observe(byId("map"));

// For tests, and for scripts that take pictures of a map.
globalThis.antmap = {
  camera,
  labels: drawnLabels,
  state,
  centreOf: (id) => centreOf(pageWithId(id)),
  idOf: (page) => data.id[page],
};
