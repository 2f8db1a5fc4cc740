// Draws the page. All HTML comes from the server, which has cleaned it; all else is set as text.
"use strict";

const $ = (id) => document.getElementById(id);
// `entry` is the view on screen. It stays while the marker is on it, even if a new one arrives.
const at = { key: null, student: null, entry: null, everyone: false, names: false, message: "" };
const rounded = (number) => (number === null ? "" : String(Math.round(number * 100) / 100));

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const worded = (thing) => make("span", thing.html ? { innerHTML: thing.html } : { textContent: thing.text });

// Redraw a part only when its content changes, so that focus and scrolling stay.
const drawn = new WeakMap();
function draw(element, content, build = () => { element.innerHTML = content; }) {
  if (drawn.get(element) === content) return;
  drawn.set(element, content);
  build();
  element.scrollTop = 0;
}

function queueOf(key) {
  return Object.keys(store.students).sort().filter((student) => {
    const { mine, entries } = store.students[student];
    return entries[key] && (mine || at.everyone || (student === at.student && key === at.key));
  });
}
const waitingIn = (key) => queueOf(key).filter((student) => isWaiting(student, key));
const shownQuestions = () => store.state.questions.filter(({ key }) => queueOf(key).length);
const answerOf = (student, { seen }) => fetched("answer", { student, seen });
const refusal = () => refused.findLast((change) => isOn(change, at.student, at.key, at.entry));

function go(key, student) {
  Object.assign(at, { key, student, entry: store.students[student].entries[key], message: "" });
  sessionStorage[prefix("place")] = JSON.stringify([key, student, at.everyone]);
  document.activeElement.blur();
  render();
}

function begin() {
  const [key, student, everyone] = JSON.parse(sessionStorage[prefix("place")] ?? "[]");
  at.everyone = Boolean(everyone);
  if (store.students[student]?.entries[key]) return go(key, student);
  const first = shownQuestions().find((q) => waitingIn(q.key).length) ?? shownQuestions()[0];
  if (first) go(first.key, waitingIn(first.key)[0] ?? queueOf(first.key)[0]);
  else $("notice").textContent = "Nobody in your share has work to mark. Press A for the whole class.";
}

function render() {
  const unsent = new Set(outbox.map((change) => `${change.student} ${change.question} ${change.id}`)).size;
  const held = unsent ? ` Changes kept in this browser: ${unsent}.` : "";
  const saved = outbox.length ? "Saving…" : "Saved";
  $("status").textContent = packet ? held : store.problem ? store.problem + held : saved;
  $("status").className = store.problem ? "trouble" : "";
  if (!store.state) return;
  if (!at.entry) return begin();
  const latest = store.students[at.student].entries[at.key];
  const replaced = latest?.seen !== at.entry.seen || latest.most !== at.entry.most;
  // Someone who is typing has not seen another's mark arrive, so theirs must not follow on it.
  const typing = document.activeElement.matches("#score, #comment");
  if (replaced) at.entry = { ...at.entry, mark: markOf(at.student, at.key, at.entry) };
  else if (!typing || latest.mark.by === store.state.marker) at.entry = latest;
  const question = questionOf(at.key), mark = markOf(at.student, at.key, at.entry);
  drawHeader();
  drawAnswer(question, mark, replaced);
  drawMark(question, mark);
  pickOutNumbers();
  fetchAhead(question);
}

function drawHeader() {
  document.title = `Marking: ${store.state.title}`;
  $("title").textContent = store.state.title;
  const options = shownQuestions().map(({ key, title, kind }) => {
    const left = waitingIn(key).length;
    return [`${title}: ${left ? `${left} to mark` : kind === "test" ? "automatic" : "done"}`, key];
  });
  draw($("question"), JSON.stringify(options), () => {
    $("question").replaceChildren(...options.map(([text, key]) => new Option(text, key)));
  });
  $("question").value = at.key;
  const queue = queueOf(at.key), { marker, shared } = store.state;
  const whose = !shared ? "" : at.everyone ? " in the class" : ` in ${marker}'s share`;
  $("place").textContent = `${queue.indexOf(at.student) + 1} of ${queue.length}${whose}`;
  $("who").textContent = at.names ? fetched("name", { student: at.student }) ?? "" : "";
}

function drawAnswer(question, mark, replaced) {
  const { entry, student } = at, { earlier } = entry, lost = refusal();
  draw($("prompt"), question.prompt);
  draw($("answer"), answerOf(student, entry) ?? "<p class=quiet>Fetching…</p>");
  const others = refused.filter((change) => change.kind !== "mark").map((change) => change.reason);
  const byOther = mark.by && mark.by !== store.state.marker && `Marked by ${mark.by}.`;
  const notices = [
    at.message,
    ...others,
    replaced && "This work has just been replaced. The new one will come up in your queue.",
    lost && `${lost.reason} Yours was ${rounded(pointsOf(question, entry, lost)) || "a comment"}. ${lost.comment}`,
    entry.query,
    entry.verdict && `Automatic verdict: ${entry.verdict}`,
    !lost && byOther,
  ];
  const shown = notices.filter(Boolean);
  draw($("notice"), shown.join(), () => {
    $("notice").replaceChildren(...shown.map((text) => make("p", { textContent: text.replaceAll("`", "") })));
  });
  $("earlier").hidden = !earlier;
  if (earlier) {
    const same = earlier.seen === entry.seen;
    const old = same ? "<p>The answer is the same.</p>" : answerOf(student, earlier) ?? "";
    const given = earlier.points === null ? "a comment" : `${rounded(earlier.points)} of ${earlier.most}`;
    const has = (all, ids) => all.filter(({ id }) => ids?.includes(id));
    const met = has(question.items, earlier.ticked).map((item) => question.items.indexOf(item) + 1);
    draw($("earlier"), JSON.stringify([earlier, old]), () => $("earlier").replaceChildren(
      make("p", {}, make("b", { textContent: `Earlier mark: ${given}` }), met.length ? `, for item ${met.join(", ")}` : ""),
      ...has(question.library, earlier.remarks).map(worded),
      make("div", { innerHTML: earlier.html }), make("hr"), make("div", { innerHTML: old }),
    ));
  }
  const confirms = lost ? "Use mine" : confirmation(entry) && (entry.mark.ticked ? "Keep these ticks" : keepsEarlier(entry) ? "Keep the earlier mark" : "Accept the automatic score");
  const alike = rescalable().length;
  for (const [id, key, text] of [["confirm", "Y", confirms], ["confirm-all", "Shift+Y", alike > 1 && `Keep all ${alike} unchanged`]]) {
    $(id).hidden = !text;
    $(id).replaceChildren(make("kbd", { textContent: key }), ` ${text}`);
  }
  $("model").hidden = question.kind !== "written";
  const model = question.kind === "written" && replies.get(`model ${student} ${at.key}`);
  draw($("model"), question.guide + (model || "<p class=quiet>Working it out…</p>"));
}

function drawMark(question, mark) {
  const list = (element, all, ids, shift) => {
    draw(element, JSON.stringify(all), () => element.replaceChildren(...all.map((each, n) => {
      const points = each.points ? `${each.points > 0 ? "+" : ""}${rounded(each.points)}` : "";
      return make("label", { className: "choice" },
        make("kbd", { textContent: n < 9 ? `${shift}${n + 1}` : "C" }),
        make("input", { type: "checkbox", onchange: () => toggle(shift ? "remarks" : "ticked", each.id) }),
        worded(each), make("b", { textContent: points }));
    })));
    element.querySelectorAll("input").forEach((box, n) => { box.checked = ids.includes(all[n].id); });
  };
  list($("items"), question.items, mark.ticked ?? [], "");
  list($("library"), question.library, mark.remarks, "⇧");
  draw($("remarks"), JSON.stringify(question.library), () => {
    $("remarks").replaceChildren(...question.library.map(({ text }) => new Option(text)));
  });
  $("points").hidden = $("reuse").hidden = question.kind === "note";
  $("most").textContent = `of ${rounded(at.entry.most)}`;
  $("score").placeholder = rounded(pointsOf(question, at.entry, mark)) || "–";
  if (document.activeElement !== $("score")) $("score").value = rounded(mark.score);
  if (document.activeElement !== $("comment")) $("comment").value = mark.comment;
  draw($("preview"), /[$*_`[]/.test(mark.comment) ? mark.html ?? "" : "");
}

// The rubrics ask whether students quote their own numbers, so those must be quick to compare.
function pickOutNumbers() {
  const ranges = [];
  for (const text of document.querySelectorAll(":is(#answer, #model) :is(p, li, em, strong)")) {
    for (const node of [...text.childNodes].filter((child) => child instanceof Text)) {
      for (const { 0: number, index } of node.data.matchAll(/\d+(?:[.,]\d+)*%?/g)) {
        ranges.push(new StaticRange({ startContainer: node, startOffset: index, endContainer: node, endOffset: index + number.length }));
      }
    }
  }
  CSS.highlights?.set("number", new Highlight(...ranges));
}

// Fetch the whole queue, nearest first: marking then never waits, and outlasts a lost connection.
function fetchAhead(question) {
  const queue = queueOf(at.key), here = queue.indexOf(at.student);
  const after = [...queue.slice(here + 1), ...queue.slice(0, here)];
  const coming = [at.student, ...after.filter((student) => isWaiting(student, at.key)), ...after.slice(0, 3)];
  const busy = (action) => [...asking.values()].includes(action);
  for (const student of coming) {
    const entry = store.students[student].entries[at.key];
    if (entry && !busy("answer")) answerOf(student, entry);
    if (question.kind === "written" && !busy("model")) fetched("model", { student, question: at.key });
  }
}
