// The questions that edits ask. Each calls `onAnswer` unless the user cancels.
import { data, topics } from "./data.js";
import { element, entry, paragraph } from "./dom.js";
import { regionEntry, stepInList } from "./lists.js";
import { fold } from "./word-index.js";

const LONGEST_NAME = 200; // the server's limit

/** As the commands name a topic: "3", or "3.1" for a subtopic. */
export const numberOf = ({ topic, subtopic }) => (subtopic === null ? `${topic}` : `${topic}.${subtopic}`);

function showDialog(heading, parts, confirm, onSubmit) {
  const dialog = element("dialog", { ariaLabel: heading, onclose: () => dialog.remove() });
  const cancel = element("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  const form = element("form", {}, element("h2", { dir: "auto" }, heading), ...parts);
  form.append(element("div", { className: "buttons" }, cancel, confirm));
  form.onsubmit = (event) => {
    event.preventDefault();
    onSubmit(() => dialog.close());
  };
  dialog.onkeydown = (event) => event.stopPropagation(); // the map's keys rest meanwhile
  dialog.append(form);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** A question with one button, and perhaps an `input` whose value is the answer. */
export function askFor({ heading, note, label, input, verb }, onAnswer) {
  const field = input && element("input", { autofocus: true, autocomplete: "off", dir: "auto", ...input });
  const confirm = element("button", { className: "primary", autofocus: !field }, verb);
  showDialog(heading, [field && element("label", {}, label, field), paragraph(note, "faint")], confirm, (close) => {
    close();
    onAnswer(field?.value.trim());
  });
  field?.select();
}

export function askName(heading, value, verb, onAnswer) {
  const input = { value, required: true, maxLength: LONGEST_NAME, pattern: ".*\\S.*" };
  askFor({ heading, label: "Name", input, verb }, onAnswer);
}

/** Topics, and with something typed or under `near` also subtopics. The one of that very name or number is first. */
function matchingRegions(typed, near) {
  if (!typed) return data.regions.filter((region) => region.subtopic === null || region.parent === near);
  const isExact = (region) => fold(region.name) === fold(typed) || numberOf(region) === typed;
  const matching = data.regions.filter((region) => isExact(region) || fold(region.name).includes(fold(typed)));
  return matching.sort((a, b) => isExact(b) - isExact(a));
}

function regionChoice(region, typed, onclick) {
  const line = regionEntry(region, onclick);
  if (region.subtopic === null) return line;
  if (typed) line.querySelector(".text").append(element("i", {}, ` in ${region.parent.name}`));
  else line.classList.add("part");
  return line;
}

/** The answer is a region for which `fits` holds. With `onNew`, a name that is typed may also start a new topic. */
export function askTopic({ heading, near, fits, onNew }, onAnswer) {
  const placeholder = onNew ? "Find a topic, or name a new one" : "Find a topic";
  const field = element("input", { placeholder, ariaLabel: placeholder, maxLength: LONGEST_NAME, autocomplete: "off" });
  const list = element("div", { className: "choices" });
  const first = () => list.querySelector(".entry");
  const dialog = showDialog(heading, [field, list], null, () => field.value.trim() && first()?.click());
  const closing = (then) => () => {
    dialog.close();
    then();
  };
  field.oninput = () => {
    const typed = field.value.trim();
    const choose = (region) => closing(() => onAnswer(region));
    const regions = matchingRegions(typed, near).filter(fits);
    const lines = regions.map((region) => regionChoice(region, typed, choose(region)));
    // Categories without a page are not on the map, and come back to it by their name.
    const gaps = onNew ? data.editing.gaps.filter((name) => fold(name).includes(fold(typed))) : [];
    const fill = (name) => closing(() => onNew(name));
    lines.push(...gaps.map((name) => entry(name, "", 0, fill(name))));
    if (onNew && ![...topics.map((topic) => topic.name), ...gaps].map(fold).includes(fold(typed))) {
      const create = closing(() => (typed ? onNew(typed) : askName("New topic", "", "Create", onNew)));
      lines.splice(
        typed ? lines.length : 0,
        0,
        entry(typed ? `New topic “${typed}”` : "New topic…", "", undefined, create),
      );
    }
    for (const line of lines) line.type = "button"; // or it would submit the form
    list.classList.toggle("typed", typed !== "");
    list.replaceChildren(...(lines.length ? lines : [paragraph("No other topic has this name.", "faint")]));
  };
  field.oninput();
  dialog.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    if (!list.contains(event.target)) first()?.focus();
    else if (!stepInList(event.target, step) && step < 0) field.focus();
  });
}
