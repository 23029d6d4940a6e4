// Comforts only: every page works without them.
"use strict";

// A profile's history reads git, so it comes after the rest of the page.
for (const holder of document.querySelectorAll("[data-load]")) {
  fetch(holder.dataset.load)
    .then(async (response) => {
      if (response.ok) holder.innerHTML = await response.text();
    })
    .catch(() => {}); // The link that the holder has stays.
}

// An exported list has no server to filter it.
for (const filters of document.querySelectorAll("[data-filters]")) {
  const rows = [...document.querySelectorAll("[data-facts]")].map((row) => [row, JSON.parse(row.dataset.facts)]);
  const passes = (facts, { name, value }) =>
    name === "q"
      ? value.toLowerCase().split(/\s+/).every((word) => facts.q.includes(word))
      : !value || facts[name].includes(value);
  const controls = [...filters.querySelectorAll("input, select")];
  const show = () => {
    for (const [row, facts] of rows) row.hidden = !controls.every((control) => passes(facts, control));
    const count = rows.filter(([row]) => !row.hidden).length;
    const total = document.querySelector("[data-count]");
    total.textContent = `${count.toLocaleString("en")} ${total.dataset.count || "profile"}${count === 1 ? "" : "s"}`;
  };
  filters.hidden = !rows.length;
  filters.addEventListener("input", () => {
    history.replaceState(Object.fromEntries(controls.map(({ name, value }) => [name, value])), "");
    show();
  });
  // After Back, a browser fills in some controls again and not others, and tells of neither.
  addEventListener("pageshow", () => {
    if (!history.state || !rows.length) return;
    for (const control of controls) control.value = history.state[control.name] ?? "";
    show();
  });
}
