function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const rows = [...body.rows].sort((first, second) => {
    const [a, b] = [first, second].map((row) => row.cells[heading.cellIndex]);
    const [x, y] = [a.dataset.number, b.dataset.number];
    if (x && y) return sign * (x - y);
    // A cell without a number goes last, either way.
    return x ? -1 : y ? 1 : sign * a.textContent.localeCompare(b.textContent);
  });
  body.append(...rows);
}

document.addEventListener("click", (event) => {
  const heading = event.target.closest("th");
  if (heading) sortBy(heading);
});

document.addEventListener("pointerover", (event) => {
  for (const part of document.querySelectorAll(".lit")) part.classList.remove("lit");
  const row = event.target.closest("[data-row]");
  const parts = row?.closest("section").querySelectorAll(`g[data-row="${row.dataset.row}"]`);
  for (const part of parts ?? []) part.classList.add("lit");
});
