// An exported table has no server to search and sort it.
"use strict";

for (const table of document.querySelectorAll("[data-sorts]")) {
  const body = table.tBodies[0];
  const headings = [...table.tHead.lastElementChild.cells];
  const box = document.querySelector("[data-searches] input");
  const wordsOf = (row) =>
    [...row.querySelectorAll(":scope > :not(.number)")].map((cell) => `${cell.dataset.value ?? ""} ${cell.textContent}`).join(" ");
  const rows = [...body.rows].map((row) => [row, wordsOf(row).toLowerCase()]);

  const search = () => {
    const wanted = box.value.toLowerCase().split(/\s+/);
    for (const [row, words] of rows) row.hidden = !wanted.every((word) => words.includes(word));
    const count = rows.filter(([row]) => !row.hidden).length;
    document.querySelector("[data-rows]").textContent = `${count.toLocaleString("en")} row${count === 1 ? "" : "s"}`;
  };
  box.closest("[hidden]").hidden = false;
  box.addEventListener("input", search);
  addEventListener("pageshow", () => setTimeout(search)); // Back fills the box in again.

  const sort = (heading, at) => {
    const isNumber = heading.classList.contains("number");
    const isRising = heading.ariaSort ? heading.ariaSort === "descending" : !isNumber;
    const lacks = (cell) => cell.dataset.value === undefined;
    const compare = (a, b) => (isNumber ? a.dataset.value - b.dataset.value : a.textContent.localeCompare(b.textContent));
    const cells = rows.map(([row]) => row.cells[at]);
    cells.sort((a, b) => lacks(a) - lacks(b) || (isRising ? compare(a, b) : compare(b, a)));
    body.replaceChildren();
    for (const cell of cells) body.append(cell.parentElement);
    for (const other of headings) other.ariaSort = null;
    heading.ariaSort = isRising ? "ascending" : "descending";
  };
  headings.forEach((heading, at) => {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    button.addEventListener("click", () => sort(heading, at));
    heading.append(button);
  });
}
