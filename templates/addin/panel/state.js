import { TEXT_FIELD } from "./dom.js";

// `choices` is what the user has set, as choices.py defines it; `sketch` describes the table;
// `baselines` holds the level that each category was compared with in the last fit.
export const state = { choices: undefined, sketch: undefined, baselines: new Map() };

// `need` is what the server must do about the change: "preview", "sketch", "read" or "selection".
// `control` is the one that is being typed in, if any.
export function changed(need = "preview", control = null) {
  const field = control?.matches(TEXT_FIELD) ? control : null;
  document.dispatchEvent(new CustomEvent("choices", { detail: { need, field } }));
}

// As Choices.predictors.
export function predictorNames() {
  const { picks, target, options } = state.choices;
  const isFree = ({ name }) => name !== target && name !== options.by;
  return picks.filter((pick) => pick.ticked && pick.forms.length && isFree(pick)).map(({ name }) => name);
}

export function setOption(name, value) {
  if (value === null || value.length === 0) delete state.choices.options[name];
  else state.choices.options[name] = value;
}
