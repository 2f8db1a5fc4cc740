// What a marker can do, and the key for each.
"use strict";

const history_ = [];
const fields = ({ score, ticked, offered, remarks, comment, extra }) =>
  ({ score, ticked, offered, remarks, comment, extra });
const offer = () => questionOf(at.key).items.map(({ id }) => id);
const current = () => markOf(at.student, at.key, at.entry);
let override = null; // an automatic score's replacement, while it waits for its reason

function say(message) {
  at.message = message;
  render();
}

function give(change, { student, key, entry } = at, undoable = true) {
  if (student === at.student && key === at.key && answerOf(student, entry) === undefined) return;
  const old = markOf(student, key, entry);
  if (undoable) history_.push({ student, key, entry, was: fields(old) });
  refused.filter((each) => isOn(each, student, key, entry)).forEach((each) => drop("refused", each));
  const { seen, most } = entry;
  if (change.ticked) change = { offered: offer(), ...change };
  send({ ...fields(old), ...change, kind: "mark", student, question: key, seen, most, after: old.ticket });
  say("");
}

function toggle(field, id) {
  if (id === undefined) return;
  const mark = current(), had = mark[field] ?? [];
  const change = { [field]: had.includes(id) ? had.filter((each) => each !== id) : [...had, id] };
  const { items, library } = questionOf(at.key);
  if (field === "ticked") change.score = null;
  else if (!items.length && library.find((each) => each.id === id).points) Object.assign(change, { ticked: [], score: null });
  give(change);
}

function tickAll(all) {
  const { kind, items } = questionOf(at.key);
  if (kind === "note") return;
  if (items.length) give({ score: null, ticked: all ? items.map(({ id }) => id) : [] });
  else setScore(all ? at.entry.most : 0);
}

function setScore(score) {
  const { kind } = questionOf(at.key), mark = current();
  if (score !== null && !(score >= 0 && score <= at.entry.most)) return say(`Type a number from 0 to ${at.entry.most}.`);
  const overrides = kind === "test" && score !== null && at.entry.automatic !== null && score !== at.entry.automatic;
  if (overrides && !mark.comment.trim() && !mark.remarks.length) {
    $("comment").focus();
    override = score;
    return say(`To give ${score}, type the reason. The student will see it.`);
  }
  if (score !== mark.score) give({ score });
}

// An automatic verdict that has come right outranks an earlier override.
const keepsEarlier = ({ earlier, automatic, most, verdict }) =>
  earlier && earlier.points !== null && !(verdict && automatic === most);

function confirmation(entry) {
  if (!entry.query) return null;
  if (entry.mark.ticked) return { ticked: entry.mark.ticked };
  if (!keepsEarlier(entry)) return entry.automatic === null ? null : { score: entry.automatic };
  const { score, offered, points, most } = entry.earlier;
  if (score === null && offered.join() === offer().join()) return fields(entry.earlier);
  const rescaled = Math.round(100 * points * entry.most / (most || 1)) / 100;
  return { ...fields(entry.earlier), ticked: null, score: rescaled };
}

// Those whose answer is as it was, and only the question's points have changed.
const rescalable = () => waitingIn(at.key).filter((student) => {
  const entry = store.students[student].entries[at.key];
  return entry.earlier?.seen === entry.seen && confirmation(entry);
});

function undo() {
  const last = history_.pop();
  if (!last) return say("There is nothing to undo.");
  const { student, key } = last, entry = store.students[student].entries[key];
  if (!entry || entry.seen !== last.entry.seen) return say("That work has been replaced since.");
  go(key, student);
  const { by } = current();
  if (by && by !== store.state.marker) return say("Somebody else has marked it since, so it was not undone.");
  give(last.was, at, false);
}

function step(by) {
  const queue = queueOf(at.key);
  if (queue.length) go(at.key, queue.at((queue.indexOf(at.student) + by) % queue.length));
}

function open_(key) {
  go(key, waitingIn(key)[0] ?? (queueOf(key).includes(at.student) ? at.student : queueOf(key)[0]));
}

function stepQuestion(by) {
  const keys = shownQuestions().map(({ key }) => key);
  open_(keys.at((keys.indexOf(at.key) + by) % keys.length));
}

function next() {
  refused.filter((each) => each.kind !== "mark" || each === refusal()).forEach((each) => drop("refused", each));
  reread();
  const keys = shownQuestions().map(({ key }) => key), here = keys.indexOf(at.key);
  const ahead = waitingIn(at.key).find((student) => student > at.student);
  const skipped = waitingIn(at.key).find((student) => student !== at.student);
  if (ahead ?? skipped) return go(at.key, ahead ?? skipped);
  const key = [...keys.slice(here + 1), ...keys.slice(0, here + 1)].find((each) => waitingIn(each).length);
  if (key !== undefined) return open_(key);
  say(packet ? "All marked. Press D, and send the file back." : "All marked. Press Ctrl+C where logitkit mark runs, and it writes the grades and feedback.");
}

function addRemark(typed) {
  const { kind, library } = questionOf(at.key);
  const [, points, text] = (kind === "written" && typed.match(/^([-+−]\d*[.,]?\d+)\s+(.+)/)) || [0, "0", typed];
  let remark = library.find((each) => [typed, text].includes(each.text));
  if (!remark) {
    remark = { id: newId(), text, points: Number(points.replace("−", "-").replace(",", ".")) };
    send({ ...remark, kind: "remark", question: at.key, was: null });
  }
  if (!current().remarks.includes(remark.id)) toggle("remarks", remark.id);
}

function edit() {
  const { items: all, library, kind, most } = questionOf(at.key), items = packet ? [] : all;
  const rows = [...items, ...library].map(({ points, text }, n) => make("div", { className: "row" },
    make("input", { value: rounded(points), hidden: kind !== "written", ariaLabel: "Points" }),
    make("textarea", { value: text, className: "grow", ariaLabel: n < items.length ? "Rubric item" : "Comment" })));
  if (!rows.length) return say("This question has no items or reusable comments to edit.");
  const form = $("editor").firstElementChild, problem = form.querySelector(".problem");
  form.querySelector("div").replaceChildren(...rows);
  problem.textContent = "";
  form.onsubmit = (event) => {
    const typed = rows.map(({ children: [points, text] }) => [Number(points.value.replace(",", ".")), text.value.trim()]);
    const ours = typed.slice(0, items.length), total = ours.reduce((sum, [points]) => sum + points, 0);
    if (typed.some(([points, text]) => !Number.isFinite(points) || !text)) problem.textContent = "Each needs a number and some text.";
    else if (items.length && Math.abs(total - most) > 0.011) problem.textContent = `The rubric's items add up to ${rounded(total)}, and must make ${most}.`;
    else problem.textContent = "";
    if (problem.textContent) return event.preventDefault();
    const differs = ({ points, text }, now) => rounded(points) !== rounded(now[0]) || text !== now[1];
    if (items.some((item, n) => differs(item, ours[n]))) {
      send({ kind: "rubric", question: at.key, items: ours, was: items.map(({ points, text }) => [points, text]) });
    }
    library.forEach((old, n) => {
      const [points, text] = typed[items.length + n];
      if (differs(old, [points, text])) send({ kind: "remark", question: at.key, id: old.id, points, text, was: [old.points, old.text] });
    });
    render();
  };
  $("editor").showModal();
}

async function showNotebook() {
  const holder = $("notebook").firstElementChild, asked = { student: at.student };
  holder.innerHTML = packet ? fetched("notebook", asked) : await call("notebook", asked);
  $("notebook").showModal();
  [...holder.children].find((cell) => cell.dataset.question === at.key)?.scrollIntoView();
}

function download() {
  const { id, marker } = store.state;
  outbox.forEach((change) => keep("unsent", { ...change, tried: true }));
  reread();
  const file = new Blob([JSON.stringify({ id, marker, changes: outbox })], { type: "application/json" });
  make("a", { href: URL.createObjectURL(file), download: `marks-${marker}.json` }).click();
}

const KEYS = {
  Enter: next,
  ArrowRight: () => step(1),
  ArrowLeft: () => step(-1),
  ArrowDown: () => $("answer").scrollBy(0, 120),
  ArrowUp: () => $("answer").scrollBy(0, -120),
  "]": () => stepQuestion(1),
  "[": () => stepQuestion(-1),
  f: () => tickAll(true),
  u: undo,
  c: () => $("remark").focus(),
  p: () => $("comment").focus(),
  s: () => { $("score").focus(); $("score").select(); },
  y: () => { const change = refusal() ? fields(refusal()) : confirmation(at.entry); if (change) give(change); },
  Y: () => rescalable().forEach((student) => {
    const entry = store.students[student].entries[at.key];
    give(confirmation(entry), { student, key: at.key, entry });
  }),
  e: edit,
  b: () => showNotebook().catch((error) => say(error.message)),
  i: () => { at.names = !at.names; say(packet ? "A packet holds no names." : ""); },
  a: () => { at.everyone = !at.everyone; sessionStorage[prefix("place")] = JSON.stringify([at.key, at.student, at.everyone]); render(); },
  d: () => packet && download(),
  "/": () => packet || ($("finder").querySelector("input").value = "", $("finder").showModal()),
  "?": () => $("help").showModal(),
};

addEventListener("keydown", (event) => {
  const { target, code, shiftKey } = event, dialog = document.querySelector("dialog[open]");
  const key = event.key.length === 1 && !shiftKey ? event.key.toLowerCase() : event.key;
  const typing = target.matches("textarea, input:not([type=checkbox])");
  const enters = key === "Enter" && !shiftKey && !event.isComposing;
  if (dialog) {
    if (dialog.id === "editor" && enters) { event.preventDefault(); dialog.firstElementChild.requestSubmit(); }
    else if (!typing && ["b", "?"].includes(key)) dialog.close();
  } else if (typing) {
    if (key === "Escape" && target !== $("comment")) target.value = target === $("score") ? rounded(current().score) : "";
    if (enters || key === "Escape") { event.preventDefault(); target.blur(); }
  } else if ((event.ctrlKey || event.metaKey) && key === "z") {
    undo();
  } else if (!(event.metaKey || (event.ctrlKey && !event.altKey) || (event.altKey && key.length > 1)) && !target.matches("select")) {
    // By the key's place, since some keyboards need Shift for a digit. Others have / or [ there.
    const digit = !KEYS[key] && code.match(/^(?:Digit|Numpad)(\d)$/)?.[1];
    if ((!at.entry && key !== "a") || (!digit && !KEYS[key]) || (enters && target.matches("button"))) return;
    event.preventDefault();
    if (event.repeat && !key.startsWith("Arrow")) return;
    if (!digit) KEYS[key]();
    else if (digit === "0") tickAll(false);
    else toggle(shiftKey ? "remarks" : "ticked", questionOf(at.key)[shiftKey ? "library" : "items"][digit - 1]?.id);
  }
});

for (const button of document.querySelectorAll("[data-key]")) {
  button.onclick = () => { button.blur(); KEYS[button.dataset.key](); };
}
$("question").onchange = () => open_($("question").value);
$("remark").onblur = ({ target }) => {
  if (!document.hasFocus()) return; // they have only gone to another window
  if (target.value.trim()) addRemark(target.value.trim());
  target.value = "";
};
$("score").onblur = ({ target }) => {
  setScore(target.value.trim() ? Number(target.value.replace(",", ".")) : null);
};
let begun = false; // one spell of typing is undone as one
$("comment").onfocus = () => { begun = false; };
$("comment").onblur = () => { if (document.hasFocus()) override = null; };
$("comment").oninput = ({ target }) => {
  const score = override === null ? {} : { score: target.value.trim() ? override : null };
  give({ comment: target.value, ...score }, at, !begun);
  begun = true;
};
$("finder").onsubmit = async ({ target }) => {
  const found = await call("find", { text: target[0].value }).catch(() => []);
  const entries = found.length === 1 ? store.students[found[0]].entries : {};
  const key = at.key in entries ? at.key : Object.keys(entries)[0];
  if (key === undefined) return say(found.length > 1 ? "Several students match that." : "Nobody with graded work matches that.");
  at.names = true;
  go(key, found[0]);
};

store.changed = render;
$("download").hidden = !packet;
addEventListener("hashchange", () => location.reload());
if (packet) { take(packet.state); render(); } else sync();
