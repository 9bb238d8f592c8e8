// Undo and Redo. A step holds the choices together with the table that they were made for.

import { byId, TEXT_FIELD } from "./dom.js";
import { state } from "./state.js";

const steps = { undo: [], redo: [] };
let present;
let typingIn = null;

export function bindHistory(restored) {
  function travel(from, to) {
    if (!steps[from].length) return;
    steps[to].push(present);
    present = steps[from].pop();
    Object.assign(state, { choices: JSON.parse(present.choices), sketch: present.sketch });
    typingIn = null;
    showButtons();
    restored();
  }
  byId("undo").onclick = () => travel("undo", "redo");
  byId("redo").onclick = () => travel("redo", "undo");
  document.addEventListener("focusout", () => (typingIn = null));
  document.addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    if (!(event.ctrlKey || event.metaKey) || event.altKey || !["z", "y"].includes(key)) return;
    if (event.target.matches(TEXT_FIELD) || byId("ended").open) return;
    event.preventDefault();
    if (key === "y" || event.shiftKey) travel("redo", "undo");
    else travel("undo", "redo");
  });
}

// After an answer. What the server settles is part of the step that asked for it.
export function amendStep() {
  present = { choices: JSON.stringify(state.choices), sketch: state.sketch };
}

// After a change by the user. The letters typed into one field are one step.
// `isPending` says that the server is yet to make the change.
export function recordStep(field, isPending) {
  const before = present;
  amendStep();
  if (before.choices === present.choices && !isPending) return;
  if (!field || field !== typingIn) steps.undo.push(before);
  typingIn = field;
  steps.redo.length = 0;
  showButtons();
}

function showButtons() {
  for (const [id, list] of Object.entries(steps)) byId(id).setAttribute("aria-disabled", !list.length);
}
