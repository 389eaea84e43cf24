// Choosing pages freely: by drawing round them, or one at a time.
import { actions, showListed } from "./actions.js";
import { centreOf, eachPageIn } from "./camera.js";
import { state } from "./data.js";
import { byId, element } from "./dom.js";
import { theme } from "./land.js";
import { pickedSelection, surestFirst } from "./selections.js";

export const lassoLayer = element("canvas", { id: "lasso-layer", hidden: true });
export const lassoButton = element(
  "button",
  { id: "lasso", title: "Draw round pages to select them (L, or hold Alt)", ariaPressed: false },
  "Lasso",
);

export const isLassoOn = () => lassoButton.ariaPressed === "true";

export function setLasso(isOn) {
  lassoButton.ariaPressed = isOn;
  document.body.classList.toggle("lassoing", isOn);
  if (isOn) byId("select").ariaPressed = false;
}

/** Put a page into the selection, or take it out. A topic that is being looked at is not yet a choice of pages. */
export function togglePicked(page) {
  const { selection } = state;
  const pages = new Set(selection?.region ? [] : selection?.pages);
  if (!pages.delete(page)) pages.add(page);
  const picked = selection?.followsTo ? { ...selection, pages: [...pages] } : pickedSelection([...pages]);
  state.selection = pages.size ? picked : null;
  showListed();
}

export const isPicked = (page) => !state.selection?.region && Boolean(state.selection?.pages.includes(page));

/** A gesture, as edit-pointers.js takes it. With `adds`, the pages that are selected stay so. */
export function lassoGesture(start, adds) {
  const { clientWidth: width, clientHeight: height } = byId("map");
  const size = { width: width * devicePixelRatio, height: height * devicePixelRatio };
  const pen = Object.assign(lassoLayer, size, { hidden: false }).getContext("2d");
  const loop = new Path2D();
  loop.moveTo(...start);
  const cancel = () => (lassoLayer.hidden = true);
  return {
    cancel,
    move(point) {
      loop.lineTo(...point);
      pen.reset();
      pen.scale(devicePixelRatio, devicePixelRatio);
      Object.assign(pen, { strokeStyle: theme.ink, fillStyle: `${theme.accent}33`, lineWidth: 2, lineJoin: "round" });
      pen.setLineDash([6, 4]);
      pen.fill(loop);
      pen.stroke(loop);
    },
    end() {
      cancel();
      pen.resetTransform();
      const pages = new Set(adds ? state.selection?.pages : []);
      eachPageIn(0, 0, width, height, (page) => pen.isPointInPath(loop, ...centreOf(page)) && pages.add(page));
      if (pages.size === 0) return;
      setLasso(false);
      actions.select(pickedSelection(surestFirst([...pages])));
    },
  };
}
