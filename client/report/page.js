"use strict";

// Lets a table be sorted and filtered. Only the rows that are shown stay in the page, so that
// thousands cost nothing to lay out.
function enliven(list) {
  const body = list.querySelector("tbody");
  const tools = list.querySelector(".tools");
  const [filter, count, more] = ["input", "output", "button"].map((name) => tools.querySelector(name));
  const rows = [...body.rows];
  const atFirst = rows.filter((row) => !row.hidden).length;
  let most = atFirst;

  function show() {
    const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    const matching = rows.filter((row) => words.every((word) => {
      row.words ??= [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
      return row.words.includes(word);
    }));
    const shown = matching.slice(0, most);
    for (const row of shown) row.hidden = false;
    body.replaceChildren(...shown);
    count.textContent = `${shown.length} of ${matching.length} rows`;
    more.disabled = shown.length === matching.length;
  }

  const headings = [...list.querySelectorAll("th")];
  const collator = new Intl.Collator("en", {numeric: true});
  headings.forEach((heading, column) => heading.querySelector("button").addEventListener("click", () => {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const isNumber = heading.classList.contains("number");
    // An unknown number is written as null, and comes before 0.
    for (const row of rows)
      row.key = isNumber ? JSON.parse(row.cells[column].dataset.n) ?? -1 : row.cells[column].textContent;
    rows.sort((a, b) => sign * (isNumber ? a.key - b.key : collator.compare(a.key, b.key)));
    show();
  }));
  filter.addEventListener("input", () => {
    most = atFirst;
    show();
  });
  more.addEventListener("click", () => {
    most *= 4;
    show();
  });
  tools.hidden = rows.length < 2;
  show();
}

// Names the node under the pointer, or the one that the arrow keys have reached.
function explore(heat) {
  const squares = [...heat.querySelectorAll("i")];
  const about = heat.parentElement.querySelector("output");
  let chosen = -1;

  function choose(position) {
    squares[chosen]?.classList.remove("chosen");
    chosen = Math.max(0, Math.min(position, squares.length - 1));
    squares[chosen]?.classList.add("chosen");
    about.textContent = squares[chosen]?.title ?? "";
  }

  heat.addEventListener("pointerover", (event) => {
    if (event.target.matches("i")) choose(squares.indexOf(event.target));
  });
  heat.addEventListener("keydown", (event) => {
    if (squares.length === 0) return;
    const across = getComputedStyle(squares[0].parentElement).gridTemplateColumns.split(" ").length;
    const steps = {ArrowLeft: -1, ArrowRight: 1, ArrowUp: -across, ArrowDown: across,
                   Home: -squares.length, End: squares.length};
    if (!(event.key in steps)) return;
    event.preventDefault();
    choose(chosen + steps[event.key]);
    squares[chosen].scrollIntoView({block: "nearest"});
  });
}

document.querySelectorAll(".list").forEach(enliven);
document.querySelectorAll(".heat").forEach(explore);
