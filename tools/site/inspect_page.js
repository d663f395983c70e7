// Runs in a loaded page. Returns its faults, its internal links and its identifiers.
async () => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const faults = [];
  for (const solution of all("details")) solution.open = true;
  document.body.getBoundingClientRect(); // lay out, so that the fonts start to load
  await document.fonts.ready;

  // KaTeX marks a syntax error with a class, but an unknown command only with its red.
  for (const maths of all(".math")) {
    const failed = maths.querySelector('.katex-error, [mathcolor="#cc0000"]');
    if (failed || !maths.querySelector(".katex")) {
      const tex = (maths.querySelector("annotation") ?? maths).textContent;
      faults.push(`maths does not render: ${tex.trim()}`);
    }
  }

  const prose = document.querySelector("main").cloneNode(true);
  for (const part of prose.querySelectorAll(".math, pre, code, script")) part.remove();
  for (const [tex] of prose.textContent.matchAll(/.{0,30}(\$|\\[a-zA-Z]{2}).{0,30}/g)) {
    faults.push(`maths is shown as text: ${tex.trim()}`);
  }

  for (const picture of all("main img")) {
    if (!picture.alt.trim()) faults.push(`no alt text on ${picture.getAttribute("src")}`);
  }

  const { scrollWidth, clientWidth } = document.documentElement;
  if (scrollWidth > clientWidth) {
    faults.push(`is ${scrollWidth} px wide on a phone of ${clientWidth} px`);
  }

  // A deck's slide number links to "#/5", which is no anchor.
  const links = all('a[href]:not([href^="#/"])').filter((a) => a.origin === location.origin);
  return { faults, links: links.map((a) => a.href), ids: all("[id]").map((e) => e.id) };
}
