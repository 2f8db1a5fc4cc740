// Ranks the entries of INDEX. The section that explains a term comes before those that use it.
const MOST_RESULTS = 20;
const SMALL_WORDS = new Set("a an and are do doe how i in is of the to what".split(" "));

// Reduce text to words that are the same in either number, and in British or American spelling.
function reduced(text) {
  const plain = text.normalize("NFKD").toLowerCase().replace(/\p{M}|['’]s\b|\\[a-z]+|\^/gu, "");
  return (plain.match(/[\p{L}\p{N}]+(?:\.\d+)?/gu) ?? []).map((word) =>
    word
      .replace(/([iy])z(?=e|ing|ation)/, "$1s")
      .replace(/^center/, "centr")
      .replace(/^matrices$/, "matrix")
      .replace(/ies$/, "y")
      .replace(/(?<=..[^s])s$/, ""),
  );
}

const known = new Map();
const words = (text) => known.get(text) ?? known.set(text, reduced(text)).get(text);

function wordsSought(query) {
  const all = words(query), telling = all.filter((word) => !SMALL_WORDS.has(word));
  return telling.length ? telling : all;
}

// A word may be the start of a longer one, as "confound" is of "confounder".
const fits = (word, sought) => word === sought || (sought.length > 3 && word.startsWith(sought));

function score(entry, query) {
  const sought = wordsSought(query), typed = query.trim().replace(/\(.*/, "").toLowerCase();
  const is = (text) => wordsSought(text).join("") === sought.join("");
  const has = (text) => {
    const found = words(text);
    return sought.every((one) => found.some((word) => fits(word, one)));
  };
  const { title, names, sentences, stressed = [], code = [], meanings } = entry;
  const uses = sentences.filter(has).length + code.filter(has).length;
  if (entry.function) {
    const short = typed.replace(/^logitkit\.plots/, "plots").replace(/^logitkit/, "lk");
    if (title.includes(".") && title.toLowerCase() === short) return 5000;
    const isCalled = /^(lk|plots)\./.test(title);
    // "model.coef" asks for an attribute, and "odds_ratio" for a function. "odds ratio" does not.
    if (entry.function.toLowerCase() === typed.split(".").at(-1)) {
      if (/[._]/.test(typed)) return 3000 + isCalled + title.startsWith("lk.");
      return isCalled ? 150 + title.startsWith("lk.") : 20;
    }
    return 10 * has(title) + Math.min(uses, 3) / 2;
  }
  const anywhere = has([title, ...names, ...sentences, ...code].join(" "));
  return (
    1000 * names.some(is) +
    500 * (title.split(/\.? /)[0] === typed || is(title.replace(/^[\d.]+/, ""))) +
    200 * stressed.some(is) +
    100 * has(title) +
    60 * names.some(has) +
    30 * stressed.some(has) +
    5 * meanings.some(has) +
    Math.min(uses, 12) * (entry.teaches ? 2 : 1) +
    anywhere / 4
  );
}

function search(query) {
  if (!words(query).length) return [];
  return INDEX.map((entry) => ({ entry, points: score(entry, query) }))
    .filter(({ points }) => points > 0)
    .sort((a, b) => b.points - a.points || a.entry.title.localeCompare(b.entry.title, "en", { numeric: true }))
    .map(({ entry }) => entry);
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// The glossary's line or else the first sentence with most of the words, which are marked in it.
function excerpt(entry, query) {
  const sought = wordsSought(query);
  const count = (text) => sought.filter((one) => words(text).some((word) => fits(word, one))).length;
  const candidates = [...entry.meanings.filter((line) => count(line.split(":")[0])), ...entry.sentences];
  const isNamed = entry.function && count(entry.title) === sought.length;
  const best = candidates.reduce((a, b) => (!isNamed && count(b) > count(a) ? b : a), candidates[0] ?? "");
  return best.split(/(\\\(.*?\\\)|[\p{L}\p{N}]+)/u).map((piece) => {
    if (piece.startsWith("\\(")) return element("span", { className: "math" }, piece);
    return count(piece) ? element("mark", {}, piece) : piece;
  });
}

function showResults(query) {
  const found = search(query), shown = found.slice(0, MOST_RESULTS);
  for (const box of document.querySelectorAll("input[name=q]")) box.value = query;
  document.querySelector("#search-results").append(
    ...shown.map((entry) =>
      element(
        "li",
        {},
        element("a", { href: entry.address }, entry.title),
        " ",
        element("small", {}, entry.within),
        element("p", {}, ...excerpt(entry, query)),
      ),
    ),
  );
  const glossary = element("a", { href: "chapters/appendix.html#glossary" }, "glossary");
  const places = `${found.length} ${found.length === 1 ? "place" : "places"}`;
  const summary = found.length
    ? [`Found “${query}” in ${places}.`, found.length > MOST_RESULTS ? ` Here are the best ${MOST_RESULTS}.` : ""]
    : [`Nothing has “${query}”. Try fewer words, or look in the `, glossary, "."];
  if (query) document.querySelector("#search-summary").append(...summary);
}

showResults((new URLSearchParams(location.search).get("q") ?? "").trim().slice(0, 200));
