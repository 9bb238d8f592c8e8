// The controls that are always on the page. One marked data-choice holds the choice of its id.

import { byId, fill, inOrder, showValue, valueOf } from "./dom.js";
import { changed, state } from "./state.js";

const bound = [...document.querySelectorAll("[data-choice]")];
// Each list of columns, with the entry that it has for none.
const columnLists = [...document.querySelectorAll("[data-columns]")].map((select) => [select, select.options[0].text]);

export function bindSettings() {
  for (const control of bound) {
    control.addEventListener("input", () => {
      const value = valueOf(control);
      state.choices[control.id] = control.dataset.choice === "json" ? JSON.parse(value) : value;
      changed(control.id === "target" ? "sketch" : "preview", control);
    });
  }
  const move = (place, need) => {
    Object.assign(state.choices, place);
    changed(need);
  };
  byId("sheet").onchange = ({ target }) => move({ sheet: target.value, range: null }, "read");
  byId("range").onchange = ({ target }) => move({ range: target.value }, "read");
  byId("visible").onchange = ({ target }) => move({ with_hidden: !target.checked }, "sketch");
  byId("selection").onclick = () => changed("selection");
  byId("read").onclick = () => changed("read");
}

export function showPlaces({ workbook, is_live, sheets, ranges }) {
  document.title = inOrder(`${workbook} · xlregress`);
  byId("workbook").textContent = inOrder(workbook);
  byId("selection").hidden = !is_live;
  byId("sheet-field").hidden = !sheets.length;
  fill(byId("sheet"), sheets, state.choices.sheet);
  fill(byId("ranges"), ranges);
}

export function showPlace() {
  const { choices, sketch } = state;
  byId("sheet").value = choices.sheet ?? "";
  byId("range").value = choices.range || (sketch?.range ?? "");
}

export function showTable() {
  const { choices, sketch } = state;
  byId("model").hidden = !sketch;
  byId("size").textContent = inOrder(sketch?.size ?? "");
  byId("visible-field").hidden = !sketch?.hidden;
  byId("hidden-rows").textContent = sketch?.hidden ?? "";
  const names = choices.picks.map((pick) => pick.name);
  const numeric = choices.picks
    .filter(({ detected, name }) => ["number", "code", "mixed"].includes(detected) || name === choices.target)
    .map((pick) => pick.name);
  fill(byId("target"), numeric, choices.target);
  fill(byId("weights"), [["", "None: every row counts the same"], ...numeric], choices.weights);
  for (const [select, none] of columnLists) {
    const entries = names.map((name) => [name, select.dataset.columns + name]);
    fill(select, [["", none], ...entries], choices[select.id] ?? choices.options[select.id]);
  }
}

export function showSettings() {
  const { choices } = state;
  for (const control of bound) showValue(control, choices[control.id]);
  byId("visible").checked = !choices.with_hidden;
  byId("power-field").hidden = !choices.weights;
  byId("cluster-field").hidden = choices.errors !== "cluster";
  byId("descent-fields").hidden = !choices.options.solver;
  // A fold that hides an option in use says so.
  const inUse = (key) => (key === "confidence" ? choices[key] !== 95 : (choices[key]?.length ?? choices[key]));
  const isSet = (control) => control.id in choices.options && !control.closest(".row[hidden]");
  for (const fold of byId("controls").querySelectorAll("details")) {
    const held = fold.dataset.holds?.split(" ") ?? [];
    fold.classList.toggle("in-use", held.some(inUse) || [...fold.querySelectorAll("[data-spec]")].some(isSet));
  }
}
