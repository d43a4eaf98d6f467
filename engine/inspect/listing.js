"use strict";
const panes = [...document.querySelectorAll("section")].map((section) => ({
  scroll: section.querySelector(".scroll"),
  count: section.querySelector("output"),
  rows: [...section.querySelectorAll(".line")],
}));
const originsOf = (row) => row.dataset.from.split(",").map(Number);
const foldOf = (row) => row.querySelector("button");

function applyFolds(pane) {
  let hiddenUntil = -1;
  pane.rows.forEach((row, line) => {
    row.hidden = line <= hiddenUntil;
    const fold = foldOf(row);
    if (!row.hidden && fold?.getAttribute("aria-expanded") === "false") {
      hiddenUntil = Number(fold.dataset.end);
    }
  });
}

// Unfolds the blocks around a line, and scrolls to it unless it is in view.
function reveal(pane, line) {
  if (pane.rows[line].hidden) {
    for (const row of pane.rows.slice(0, line)) {
      const fold = foldOf(row);
      if (fold && Number(fold.dataset.end) >= line) fold.setAttribute("aria-expanded", "true");
    }
    applyFolds(pane);
  }
  const { scroll } = pane;
  const { offsetTop, offsetHeight } = pane.rows[line];
  const below = offsetTop + offsetHeight > scroll.scrollTop + scroll.clientHeight;
  if (offsetTop < scroll.scrollTop || below) scroll.scrollTop = offsetTop - scroll.clientHeight / 4;
}

function select(chosen, line) {
  const origins = originsOf(panes[chosen].rows[line]);
  panes.forEach((pane, index) => {
    const marked = [];
    pane.rows.forEach((row, i) => {
      const linked = index < chosen ? i === origins[index] : originsOf(row)[chosen] === line;
      row.classList.toggle("linked", linked);
      row.classList.toggle("selected", linked && index === chosen);
      if (linked) marked.push(i);
    });
    const lines = marked.length === 1 ? "1 line" : `${marked.length} lines`;
    pane.count.textContent = index === chosen ? `line ${line + 1}` : lines;
    if (marked.length > 0) reveal(pane, marked[0]);
  });
}

panes.forEach((pane, index) => {
  pane.scroll.addEventListener("click", ({ target }) => {
    const row = target.closest(".line");
    if (!row) return;
    if (target !== foldOf(row)) return select(index, originsOf(row)[index]);
    target.setAttribute("aria-expanded", target.getAttribute("aria-expanded") === "false");
    applyFolds(pane);
  });
  pane.scroll.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    let line = pane.rows.findIndex((row) => row.classList.contains("selected")) + step;
    while (pane.rows[line] && !pane.rows[line].offsetParent) line += step;
    if (pane.rows[line]) select(index, line);
  });
});
