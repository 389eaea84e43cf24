// The time slider: two of the browser's own range inputs, so that fingers, keys and screen readers all work it.
import { downloadButton } from "./csv.js";
import { allPages, state } from "./data.js";
import { byId, counted } from "./dom.js";
import { countOf, hasTimeline, inSpan, spanLabels, timeline, trendOf } from "./periods.js";
import { trendChart } from "./trend.js";

const handles = [byId("from"), byId("to")];

export function showSlider() {
  byId("time").hidden = !hasTimeline();
  if (!hasTimeline()) return;
  const { values, valued } = timeline();
  const showsUndated = state.span?.[0] === valued;
  const ends = state.span && !showsUndated ? state.span : [0, valued - 1];
  handles.forEach((handle, end) => {
    Object.assign(handle, { max: valued - 1, value: ends[end], ariaValueText: values[ends[end]] });
    handle.nextElementSibling.textContent = values[ends[end]];
  });
  const undated = trendOf(null)[valued] ?? 0;
  const textContent = `${undated.toLocaleString("en")} undated`;
  Object.assign(byId("undated"), { hidden: !undated, ariaPressed: showsUndated, textContent });
  byId("unit").value = state.unit;
  byId("all-time").hidden = !state.span;
  byId("time-trend").replaceChildren(trendChart(null));
  const summary = state.span ? [counted(countOf(null), "page"), downloadButton(inSpan(allPages))] : [];
  byId("in-span").replaceChildren(...summary.filter(Boolean));
}

/** A handle pushes the other one along. */
function slide(handle, actions) {
  const { values, valued } = timeline();
  const [from, to] = handles.map((one) => one.valueAsNumber);
  const [first, last] = from <= to ? [from, to] : [handle.valueAsNumber, handle.valueAsNumber];
  if (first === 0 && last === valued - 1) actions.chooseSpan();
  else actions.chooseSpan(values[first], values[last]);
}

export function listenToSlider(actions) {
  for (const handle of handles) handle.oninput = () => slide(handle, actions);
  byId("unit").onchange = () => {
    const [from, to] = spanLabels().map((label) => label.match(/^\d{4}/)?.[0] ?? label);
    actions.chooseSpan(from, to && `${to}-12`, byId("unit").value); // whole years, in either unit
  };
  byId("undated").onclick = () =>
    actions.chooseSpan(state.span?.[0] === timeline().valued ? undefined : timeline().values.at(-1));
  byId("all-time").onclick = () => {
    actions.chooseSpan();
    handles[0].focus();
  };
}
