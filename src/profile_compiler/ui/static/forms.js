// Comforts only: every form works without them.
"use strict";

const PREVIEW_DELAY_MS = 400;

function differs(control) {
  if (control.matches("select")) return control.selectedIndex !== firstIndex(control);
  return control.matches("[type=checkbox]") ? control.checked !== control.defaultChecked : control.value !== control.defaultValue;
}

function firstIndex(menu) {
  return Math.max(0, [...menu.options].findIndex((option) => option.defaultSelected));
}

// Marks the fields that were changed, and asks before leaving them unsaved.
function watchChanges(form) {
  const untouched = form.querySelectorAll(".field:not(.is-changed)");
  const controlsOf = (field) => [...field.querySelectorAll("input, select, textarea")].filter((each) => each.closest(".field") === field);
  const mark = () => untouched.forEach((field) => field.classList.toggle("is-changed", controlsOf(field).some(differs)));
  let isLeavingOnPurpose = false;
  form.addEventListener("input", ({ target }) => {
    const reset = target.closest(".field")?.querySelector(":scope > .standing [data-reset]");
    if (reset && reset !== target) reset.checked = false;
    mark();
  });
  addEventListener("pageshow", () => setTimeout(mark)); // Back brings back what was typed.
  form.addEventListener("submit", () => (isLeavingOnPurpose = true));
  form.addEventListener("click", ({ target }) => (isLeavingOnPurpose = target.matches(".actions a")));
  addEventListener("beforeunload", (event) => {
    if (!isLeavingOnPurpose && form.querySelector(".is-changed")) event.preventDefault();
  });
}

// Back may load the page anew, and put old typing into it. That must be merged with what it was typed over.
function rememberWhatWasShown(form) {
  const notes = [...form.querySelectorAll("[name^='was.'], [name^='slot.']")];
  const isBack = performance.getEntriesByType("navigation")[0]?.type === "back_forward";
  const recall = () => {
    const typedOver = new Set([...form.elements].filter(differs).map(({ name }) => `was.${name}`));
    for (const note of isBack ? notes : []) {
      if (typedOver.has(note.name) || note.name.startsWith("slot.")) note.value = history.state?.[note.name] ?? note.value;
    }
    history.replaceState(Object.fromEntries(notes.map(({ name, value }) => [name, value])), "");
  };
  addEventListener("pageshow", () => setTimeout(recall), { once: true });
}

// A box for one line acts like one, yet keeps the line breaks of what is pasted.
function submitOnEnter(form) {
  form.addEventListener("keydown", (event) => {
    const isPlainEnter = event.key === "Enter" && !event.shiftKey && !event.isComposing;
    if (isPlainEnter && event.target.matches(".line") && !event.target.value.includes("\n")) {
      event.preventDefault();
      form.requestSubmit();
    }
  });
}

function previewWhileTyping(form) {
  let timer, latest;
  const refresh = async () => {
    const body = new URLSearchParams(new FormData(form));
    for (const secret of form.querySelectorAll(".masked")) body.delete(secret.name);
    body.set("preview", "1");
    const request = (latest = fetch(form.action, { method: "POST", body }).then((response) => response.text()));
    const page = new DOMParser().parseFromString(await request, "text/html");
    for (const shown of request === latest ? form.querySelectorAll("[data-preview]") : []) {
      shown.replaceWith(page.getElementById(shown.id) ?? shown);
    }
  };
  form.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => refresh().catch(() => {}), PREVIEW_DELAY_MS);
  });
  for (const button of form.querySelectorAll("[data-refresh]")) button.hidden = true;
}

for (const form of document.querySelectorAll("[data-editor]")) {
  watchChanges(form);
  // To replace a posted page's state would make Back and Reload fetch an empty form in its place.
  if (!form.querySelector("[data-posted]")) rememberWhatWasShown(form);
  submitOnEnter(form);
  if (form.querySelector("[data-preview]")) previewWhileTyping(form);
}
