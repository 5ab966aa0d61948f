// The search box is the only part of the page that needs a script, so it stays hidden without one.
const search = document.getElementById("search");
if (search) {
  const findings = [...document.querySelectorAll(".finding")].map((card) => [card, card.textContent.toLowerCase()]);
  search.hidden = false;
  search.closest(".filter").addEventListener("input", () => {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    for (const [card, text] of findings) card.hidden = !words.every((word) => text.includes(word));
    for (const bundle of document.querySelectorAll(".bundle")) {
      bundle.hidden = !bundle.querySelector(".finding:not([hidden])");
      bundle.open = words.length > 0;
    }
    document.getElementById("no-match").hidden = findings.some(([card]) => card.offsetParent);
  });
}
