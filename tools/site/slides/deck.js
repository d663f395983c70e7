// Typesets a deck, fits each slide, and starts reveal.js.
const [WIDTH, HEIGHT] = [1280, 720];
const FONT_SIZES = [32, 30, 28, 26, 24, 22]; // pixels; the back row cannot read less
const QUERY = new URLSearchParams(location.search);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

function typeset(maths) {
  katex.render(maths.textContent, maths, {
    displayMode: maths.matches(".display"),
    throwOnError: false,
    // The speaker's window has no style sheet for KaTeX.
    output: maths.closest(".notes") ? "mathml" : "htmlAndMathml",
  });
}

// A line may break after a formula, but not before its full stop.
function keepTogether(maths) {
  const [before, after] = [maths.previousSibling, maths.nextSibling];
  const [stop] = after?.nodeValue?.match(/^[.,;:?)]+/) ?? [""];
  if (stop) after.nodeValue = after.nodeValue.slice(stop.length);
  maths.append(stop);
  if (before?.nodeValue?.endsWith("(")) {
    before.nodeValue = before.nodeValue.slice(0, -1);
    maths.prepend("(");
  }
}

// A narrow listing can have larger type.
function countColumns(listing) {
  const lines = listing.textContent.split("\n");
  listing.style.setProperty("--columns", Math.max(...lines.map((line) => line.length)));
}

// KaTeX lays `aligned` out by columns, each a list of rows.
function rowsOf(display) {
  const isAligned = /^\s*\\begin\{aligned\}/.test(
    display.querySelector("annotation")?.textContent,
  );
  const table = isAligned && display.querySelector(".katex-html .mtable");
  if (!table) return [];
  const rows = ":scope > .vlist-t > .vlist-r:first-child > .vlist > span";
  const columns = all(":scope > [class^=col-align]", table).map((c) => all(rows, c));
  // A short row has no cell in the last columns, so match the cells by their height.
  const height = (cell) => parseFloat(cell.style.top) + parseFloat(cell.firstChild.style.height);
  const rowOf = (cell) => Math.round(10 * height(cell));
  return [...Map.groupBy(columns.flat(), rowOf).values()];
}

function revealByLine(slide) {
  let index = 0;
  for (const part of all(".fragment, .body .piece-display", slide)) {
    const steps = part.matches(".fragment") ? [[part]] : rowsOf(part).slice(1);
    for (const cells of steps) {
      for (const cell of cells) {
        cell.classList.add("fragment");
        cell.dataset.fragmentIndex = index;
      }
      index += 1;
    }
  }
}

// A click shows one choice's answer. Moving on shows the right one.
function runPoll(poll) {
  const [choices, answers] = [all(".choice", poll), all(".answer", poll)];
  const show = (chosen) =>
    choices.forEach((choice, k) => {
      for (const part of [choice, answers[k]]) part.classList.toggle("chosen", k === chosen);
    });
  const right = answers.findIndex((answer) => answer.matches(".right"));
  choices[right].classList.add("right");
  if (QUERY.has("print-pdf")) show(right);
  choices.forEach((choice, k) => choice.addEventListener("click", () => show(k)));
  for (const [event, chosen] of [["fragmentshown", right], ["fragmenthidden", -1]]) {
    Reveal.on(event, ({ fragment }) => poll.contains(fragment) && show(chosen));
  }
}

function writeTimes(slides) {
  const clock = (s) => `${Math.floor(s / 60)}:${String(s % 60).padStart(2, "0")}`;
  const times = slides.map((slide) => Number(slide.dataset.timing));
  const total = times.reduce((sum, time) => sum + time);
  let start = 0;
  slides.forEach((slide, k) => {
    const words = `${clock(times[k])} for this slide, from ${clock(start)} of ${clock(total)}`;
    slide.querySelector(".notes").insertAdjacentHTML("afterbegin", `<p><b>${words}</b></p>`);
    start += times[k];
  });
}

// All slides shrink together, since each change of size costs a whole layout.
function fit(bodies) {
  const spills = (part) =>
    part.scrollHeight > part.clientHeight + 1 || part.scrollWidth > part.clientWidth + 1;
  for (const size of FONT_SIZES) {
    for (const body of bodies) body.style.fontSize = `${size}px`;
    bodies = bodies.filter((body) => [body, ...all(".words, blockquote", body)].some(spills));
  }
}

async function start() {
  if (QUERY.has("short")) {
    for (const slide of all("section.optional")) slide.remove();
  }
  const slides = all("section");
  all(".math").forEach(typeset);
  all(".body .math.inline").forEach(keepTogether);
  all(".body pre").forEach(countColumns);
  slides.forEach(revealByLine);
  all(".poll").forEach(runPoll);
  writeTimes(slides);

  document.body.classList.add("measuring");
  document.body.getBoundingClientRect(); // lay out, so that the fonts start to load
  await document.fonts.ready;
  fit(all(".body"));
  document.body.classList.remove("measuring");

  await Reveal.initialize({
    width: WIDTH,
    height: HEIGHT,
    margin: 0,
    maxScale: 4,
    center: false,
    display: "flex",
    hash: true,
    controls: false,
    slideNumber: "c/t",
    transition: "none",
    scrollActivationWidth: null,
    pdfSeparateFragments: false,
    defaultTiming: 60, // turns on the pacing clock; every slide has its own time
    plugins: [RevealNotes],
  });
}

window.deckReady = start();
