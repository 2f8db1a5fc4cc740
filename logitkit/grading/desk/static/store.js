// What the page knows: the server's last word, with this marker's unsent changes laid over it.
// A change goes into the browser's storage before anything else, and leaves it once the server
// has it. So a reload, a lost connection or a killed server loses nothing.
"use strict";

const packet = JSON.parse(document.getElementById("packet").textContent);
const store = { state: null, students: {}, problem: "", changed: () => {} };
const replies = new Map(Object.entries(packet?.replies ?? {}));
const asking = new Map();

const prefix = (kind) => `${kind} ${store.state.id} ${packet ? store.state.marker : "served"} `;
const newId = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

// One key a change, so that two tabs never write over each other's.
function kept(kind) {
  if (!store.state) return [];
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix(kind)));
  return keys.sort().map((key) => JSON.parse(localStorage[key]));
}
const keep = (kind, change) => localStorage.setItem(prefix(kind) + change.at, JSON.stringify(change));
const drop = (kind, change) => localStorage.removeItem(prefix(kind) + change.at);

let outbox = [], refused = [];
const reread = () => { outbox = kept("unsent"); refused = kept("refused"); };
addEventListener("storage", () => { reread(); store.changed(); });

function send(change) {
  const last = outbox.at(-1);
  const time = Math.max(Date.now(), parseInt(last?.at ?? 0) + 1);
  change = { ...change, ticket: newId(), at: `${time} ${newId()}` };
  // A burst of typing is one change, as long as none of it has been sent.
  if (change.kind === "mark" && last && !last.tried && change.after === last.ticket) {
    change = { ...change, after: last.after, at: last.at };
  }
  keep("unsent", change);
  reread();
  syncSoon(250);
}

async function call(action, asked) {
  const headers = { Authorization: location.hash.slice(1) };
  const reply = await fetch(`api/${action}`, { method: "POST", headers, body: JSON.stringify(asked) })
    .catch(() => { throw new Error("The server is not answering. Run logitkit mark again."); });
  if (reply.status === 403) throw new Error("This link has ended. Open the one that logitkit mark prints.");
  if (!reply.ok) throw new Error(reply.status === 503 ? (await reply.json()).problem : "The server failed.");
  return (await reply.json()).result;
}

let timer, syncing;
function syncSoon(delay) {
  clearTimeout(timer);
  if (!packet) timer = setTimeout(sync, delay);
}

async function sync() {
  if (syncing) return syncSoon(100);
  syncing = true;
  const changes = kept("unsent").map((change) => ({ ...change, tried: true }));
  changes.forEach((change) => keep("unsent", change));
  reread();
  try {
    const state = await call("sync", { changes, since: store.state?.version ?? "" });
    for (const change of changes) {
      const reason = state.refused[change.ticket];
      if (reason) keep("refused", { ...change, reason });
      drop("unsent", change);
    }
    take(state);
    store.problem = "";
  } catch (error) {
    store.problem = error.message;
  }
  syncing = false;
  syncSoon(outbox.length && !store.problem ? 250 : 2000);
  store.changed();
}

function take(state) {
  store.state = state;
  Object.assign(store.students, state.students);
  reread();
}

// Give a piece of HTML if it is here. If not, fetch it, and say when it has come.
function fetched(action, asked) {
  const key = [action, ...Object.values(asked)].join(" ");
  if (!replies.has(key) && !asking.has(key) && !packet && !store.problem) {
    asking.set(key, action);
    call(action, asked)
      .then((html) => replies.set(key, html), (error) => { store.problem = error.message; })
      .finally(() => { asking.delete(key); store.changed(); });
  }
  return replies.get(key);
}

function questionOf(key) {
  const question = store.state.questions.find((each) => each.key === key);
  const library = new Map(question.library.map((remark) => [remark.id, remark]));
  for (const change of outbox) {
    if (change.kind === "remark" && change.question === key) library.set(change.id, change);
  }
  return { ...question, library: [...library.values()] };
}

const isOn = (change, student, key, entry) => change.student === student
  && change.question === key && change.seen === entry.seen && change.most === entry.most;

function markOf(student, key, entry) {
  return outbox.findLast((change) => isOn(change, student, key, entry)) ?? entry.mark;
}

// As Mark.points in record/marks.py, which has the last word.
function pointsOf(question, entry, mark) {
  if (mark.score !== null) return mark.score;
  if (mark.ticked === null) return entry.automatic;
  const sum = (all, ids) => all.reduce((total, each) => total + each.points * ids.includes(each.id), 0);
  const total = (question.items.length ? sum(question.items, mark.ticked) : entry.most) + sum(question.library, mark.remarks);
  return Math.min(Math.max(total, 0), entry.most);
}

// The server says, by Question.query in record/standing.py. Until it has, this is a guess.
function isWaiting(student, key) {
  const entry = store.students[student].entries[key];
  if (refused.some((change) => isOn(change, student, key, entry))) return true;
  const mark = markOf(student, key, entry);
  if (mark === entry.mark) return entry.waiting;
  if (mark.score !== null || mark.ticked !== null) return false;
  const spoke = Boolean(mark.comment.trim() || mark.remarks.length);
  return entry.automatic === null && key ? true : !spoke && (entry.waiting || !key);
}
