// A figure that is nearly square has its words beside it, and not under it.
function arrange(content) {
  const [figure, ...others] = content.querySelectorAll(".part > img");
  const shape = figure && figure.naturalWidth / figure.naturalHeight;
  if (!figure || others.length || shape > 1.55 || !content.textContent.trim()) return;
  content.style.setProperty("--figure", `${shape * content.clientHeight}px`);
  content.classList.add("beside");
}

// Make a slide's type as large as will fit.
function fit(content) {
  arrange(content);
  const overflows = (box) => box.scrollHeight > box.clientHeight + 1 || box.scrollWidth > box.clientWidth + 1;
  let size = parseFloat(getComputedStyle(content).fontSize);
  while (size > 8 && overflows(content)) content.style.fontSize = `${--size}px`;
}

function start() {
  // The speaker's window has no style to hide the copy of a formula that screen readers get.
  document.querySelectorAll(".notes mjx-assistive-mml").forEach((copy) => copy.remove());
  document.body.classList.add("fitting");
  document.querySelectorAll(".content").forEach(fit);
  document.body.classList.remove("fitting");
  Reveal.initialize({
    width: 1280,
    height: 720,
    margin: 0,
    maxScale: 8,
    center: false,
    hash: true,
    transition: "none",
    controls: false,
    navigationMode: "linear",
    scrollActivationWidth: null,
    plugins: [RevealNotes],
  });
}

// This must hear a click before reveal.js does, which closes the overview.
function goOn(event) {
  const busy = event.target.closest("a, .explorer form") || String(getSelection()) || Reveal.isOverview();
  if (!busy) Reveal.next();
}

document.querySelector(".slides").addEventListener("click", goOn, { capture: true });
// A slider that kept the focus would take the keys, and the clicker, from the deck.
addEventListener("pointerup", () => document.activeElement.closest(".explorer") && document.activeElement.blur());
addEventListener("load", () => MathJax.startup.promise.then(start));
