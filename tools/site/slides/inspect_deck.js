// Runs in a loaded deck. Shows each slide whole, and returns those that overflow.
async () => {
  await window.deckReady;
  const faults = [];
  const SLACK = 6; // pixels of the slide, for the tails of letters
  const SOLID = "p, li, pre, table, img, .katex-html > *";
  for (const [k, slide] of Reveal.getSlides().entries()) {
    Reveal.slide(k);
    const name = `slide ${k + 1} (${slide.querySelector("h1, h2").innerText.replace(/\s+/g, " ")})`;
    let most = 0;
    for (const part of slide.querySelectorAll(`.body :is(${SOLID})`)) {
      const inner = part.getBoundingClientRect();
      const outer = part.closest(".words, .body").getBoundingClientRect();
      const sides = [outer.top - inner.top, inner.bottom - outer.bottom];
      most = Math.max(most, ...sides, outer.left - inner.left, inner.right - outer.right);
    }
    const pixels = Math.round(most / Reveal.getScale());
    if (pixels > SLACK) faults.push(`${name} overflows by ${pixels} px`);
  }
  return faults;
}
