// Replace each explorer's still picture with the live one. Without Vega, the still one stays.
function drawExplorers() {
  if (!window.vega) return;
  for (const container of document.querySelectorAll(".explorer[data-spec]")) {
    const parsed = vega.parse(JSON.parse(container.dataset.spec));
    delete container.dataset.spec;
    new vega.View(parsed, { container, renderer: "svg" }).runAsync();
  }
}

if (document.readyState === "loading") addEventListener("DOMContentLoaded", drawExplorers);
else drawExplorers();
