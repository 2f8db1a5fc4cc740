// Checks "Your turn" answers by looking them up in the table that verdict_table.py made for each.

// Give [status, mistake, HTML] for a row of numbers, or of whether each option is picked.
function lookUp(table, answer) {
  const among = (x, numbers) =>
    numbers === "whole"
      ? Math.abs(x - Math.round(x)) <= 1e-6
      : numbers.some(([low, high]) => low <= x && x <= high);
  const truths = table.facts?.map((fact) => fact.every((numbers, i) => among(answer[i], numbers))) ?? answer;
  return table.said[table.cases[truths.map(Number).join("")]];
}

// Each exercise has its own entry, so two tabs do not overwrite each other. A browser may forbid all.
const memory = {
  read(id) {
    try {
      return JSON.parse(localStorage.getItem(`logitkit ${id}`));
    } catch {
      return null;
    }
  },
  write(id, entry) {
    try {
      if (entry) localStorage.setItem(`logitkit ${id}`, JSON.stringify(entry));
      else localStorage.removeItem(`logitkit ${id}`);
    } catch {
      // The check still works.
    }
  },
};

function check(form) {
  const boxes = [...form.querySelectorAll("input")], shown = form.querySelector("[role=status]");
  const table = JSON.parse(form.dataset.table);
  const typed = boxes.map((box) => (box.type === "text" ? box.value.trim() : box.checked));
  let status = "unanswered";
  shown.replaceChildren();
  if (!table) {
    if (typed[0]) status = "right";
  } else if (table.facts ? typed.includes("") : !typed.includes(true)) {
    shown.append(table.facts ? `Type a number in ${boxes.length > 1 ? "each" : "the"} box.` : "Pick an answer.");
  } else {
    try {
      const answer = table.facts ? typed.map(calculate) : typed;
      [status, , shown.innerHTML] = lookUp(table, answer);
      if (table.facts && typed.some((text) => Number.isNaN(Number(text)))) {
        shown.prepend(`That comes to ${answer.map((x) => Number(x.toPrecision(6))).join(" and ")}.`);
      }
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      shown.append(error.message);
    }
  }
  form.dataset.status = status;
  memory.write(form.dataset.turn, typed.some(Boolean) && { typed, status });
}

function showProgress() {
  for (const line of document.querySelectorAll(".progress")) {
    const ids = line.dataset.turns.split(" ");
    const status = (id) =>
      document.querySelector(`form[data-turn="${CSS.escape(id)}"]`)?.dataset.status ?? memory.read(id)?.status;
    const done = ids.filter((id) => status(id) === "right").length;
    line.querySelector("span").textContent = `${done} of ${ids.length} done`;
    line.querySelector("progress").value = done / ids.length;
    line.hidden = !ids.some((id) => ["right", "wrong"].includes(status(id)));
  }
}

addEventListener("DOMContentLoaded", () => {
  const forms = document.querySelectorAll("form.turn");
  for (const form of forms) {
    const answered = (event) => {
      event.preventDefault();
      check(form);
      showProgress();
    };
    form.addEventListener(form.querySelector("button") ? "submit" : "change", answered);
    // A verdict must not stand beside an answer that it was not given for.
    form.addEventListener("input", () => form.querySelector("[role=status]").replaceChildren());
    // What was typed is checked afresh, since the book may have been rebuilt.
    const typed = memory.read(form.dataset.turn)?.typed;
    if (Array.isArray(typed)) {
      form.querySelectorAll("input").forEach((box, i) => {
        box[box.type === "text" ? "value" : "checked"] = typed[i] ?? "";
      });
      check(form);
    }
  }
  document.querySelector(".progress button")?.addEventListener("click", () => {
    for (const form of forms) {
      form.reset();
      form.querySelector("[role=status]").replaceChildren();
      delete form.dataset.status;
      memory.write(form.dataset.turn, null);
    }
    showProgress();
  });
});
addEventListener("pageshow", showProgress);
addEventListener("storage", showProgress);
