// Adding the buttons and keys that edit to a map that has started.
import { actions, showListed } from "./actions.js";
import { state } from "./data.js";
import { byId, element } from "./dom.js";
import { commandButton, commandsFor, currentSubject, undo } from "./edit-commands.js";
import { cargoLabel } from "./edit-drag.js";
import { isLassoOn, isPicked, lassoButton, lassoLayer, setLasso, togglePicked } from "./edit-lasso.js";
import { cancelGesture, listenToGestures } from "./edit-pointers.js";
import { isSaving, markUndo, notice, undoButton } from "./edit-status.js";

const GUIDE =
  "Choose a topic to rename, split or merge it. To move pages, lasso them or hold one, and drag them to a topic or " +
  "to the sea. Edits are saved at once.";

const unlessSaving = (run) => () => isSaving() || run();

/** For some pages, or by default for what the panel shows. */
actions.editButtons = (given) => {
  const isOfPage = !given && state.opened >= 0;
  const subject = given ?? currentSubject();
  const buttons = commandsFor(subject).map(({ label, keys, run, className }) =>
    commandButton(
      label,
      keys[0],
      unlessSaving(() => run(subject)),
      className,
    ),
  );
  const pick = () => togglePicked(state.opened);
  if (isOfPage) buttons.push(commandButton(isPicked(state.opened) ? "Deselect" : "Select", "X", pick));
  return buttons.length > 0 && element("div", { className: "edits" }, ...buttons);
};

/** What the key does, if anything. */
function editOfKey({ key, ctrlKey, metaKey, altKey, shiftKey }) {
  const name = key.length === 1 ? key.toUpperCase() : key;
  if (ctrlKey || metaKey || altKey) return name === "Z" && !altKey && !shiftKey && undo;
  if (name === "L") return () => setLasso(!isLassoOn());
  if (name === "X") return state.opened >= 0 && (() => togglePicked(state.opened));
  const subject = currentSubject();
  const command = commandsFor(subject).find(({ keys }) => keys.includes(name));
  return command && (() => command.run(subject));
}

/** Whether there was a gesture or a lasso to give up. */
function giveUp() {
  const wasLassoOn = isLassoOn();
  setLasso(false);
  return cancelGesture() || wasLassoOn;
}

function pressEditKey(event) {
  if (event.isComposing || event.target.closest("dialog")) return;
  if (event.key === "Escape" && giveUp()) return event.stopPropagation();
  const run = !event.target.matches("input, select") && editOfKey(event);
  if (!run) return;
  event.preventDefault();
  if (!event.repeat) unlessSaving(run)();
}

byId("guide").textContent = GUIDE;
byId("menu").before(undoButton);
byId("select").after(lassoButton);
byId("map").after(lassoLayer);
byId("panel").after(notice);
document.body.append(cargoLabel);
undoButton.onclick = undo;
lassoButton.onclick = () => setLasso(!isLassoOn());
byId("select").addEventListener("click", () => setLasso(false));
addEventListener("keydown", pressEditKey, { capture: true });
listenToGestures();
markUndo();
showListed();
