// Fits the book's pages to a keyboard, a phone and paper.
const PAPER = 670; // pixels between the margins of A4, which is narrower than Letter

// Wide code, tables and formulas scroll sideways. Let a keyboard reach those that do.
function focusWhatScrolls() {
  for (const box of document.querySelectorAll("article :is(div, pre)")) {
    if (box.scrollWidth > box.clientWidth && getComputedStyle(box).overflowX === "auto") {
      box.tabIndex = 0;
    }
  }
}

function enlarge(image) {
  const dialog = Object.assign(document.createElement("dialog"), { className: "figure" });
  dialog.innerHTML = '<button>Close</button><div tabindex="0"></div>';
  dialog.ariaLabel = "The figure at its full size";
  dialog.lastChild.append(image.cloneNode());
  dialog.addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}

function offerToEnlarge(image) {
  const button = Object.assign(document.createElement("button"), { className: "enlarge" });
  button.append("Enlarge the figure");
  image.after(button);
  for (const part of [image, button]) part.addEventListener("click", () => button.hidden || enlarge(image));
  new ResizeObserver(() => {
    button.hidden = image.clientWidth > 0.85 * image.getAttribute("width");
  }).observe(image);
}

// Where shrinking would make its labels small, stack an explorer's panels, and narrow the wide ones.
function fitExplorer(explorer) {
  const room = document.querySelector("article").clientWidth - 70; // less the vertical axis
  if (room > 500) return;
  const spec = JSON.parse(explorer.dataset.spec);
  spec.layout.columns = 1;
  for (const panel of spec.marks) {
    const across = panel.scales?.find((scale) => scale.name === "x");
    if (across?.range[1] > 350) {
      across.range[1] = panel.encode.enter.width.value = room;
      panel.signals.find((signal) => signal.name === "width").value = room;
    }
    for (const legend of panel.legends ?? []) {
      Object.assign(legend, { orient: "bottom", direction: "horizontal", columns: 4 });
    }
  }
  explorer.dataset.spec = JSON.stringify(spec);
}

// Formulas and explorers are drawn after the jump to a section, which pushes it out of sight in
// Firefox. So hold it in place until the reader moves.
function holdTarget() {
  const target = document.getElementById(location.hash.slice(1));
  if (!target || performance.getEntriesByType("navigation")[0]?.type !== "navigate") return;
  const holding = new ResizeObserver(() => target.scrollIntoView());
  holding.observe(document.querySelector("article"));
  for (const move of ["wheel", "pointerdown", "keydown", "hashchange"]) {
    addEventListener(move, () => holding.disconnect(), { once: true, passive: true });
  }
}

// Print in dark on white, with the worked answers open, and then put the page back as it was.
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("article details:not([open])"), theme = document.body.dataset.theme;
  const set = (open, colours) => {
    for (const answer of folded) answer.open = open;
    document.body.dataset.theme = colours;
  };
  set(true, "light");
  addEventListener("afterprint", () => set(false, theme), { once: true });
});

addEventListener("DOMContentLoaded", () => {
  // Printed sentences may wrap. Printed columns, which runs of spaces line up, may not.
  for (const printed of document.querySelectorAll(".cell_output pre, pre.printed")) {
    printed.classList.toggle("sentences", !printed.textContent.includes("  "));
  }
  document.querySelectorAll(".explorer[data-spec]").forEach(fitExplorer);
  document.querySelectorAll("article img[width]").forEach(offerToEnlarge);
  const tables = [...document.querySelectorAll(".cell_output table")];
  // A table is as wide as its type, which print.css sets at 12 pixels.
  const onPaper = tables.map((table) => (table.offsetWidth * 12) / parseFloat(getComputedStyle(table).fontSize));
  tables.forEach((table, i) => table.style.setProperty("--to-fit-paper", Math.min(1, PAPER / onPaper[i])));
  // On a phone the contents are drawers, which would cover the section that was chosen.
  for (const link of document.querySelectorAll(".sidebar-drawer a, .toc-drawer a")) {
    link.addEventListener("click", () => {
      for (const drawer of document.querySelectorAll(".sidebar-toggle")) drawer.checked = false;
    });
  }
  holdTarget();
  new ResizeObserver(focusWhatScrolls).observe(document.querySelector("article"));
});
