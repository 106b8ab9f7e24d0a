const picker = document.getElementById("picker");
if (picker) {
  const show = () => {
    document.querySelectorAll(".station").forEach((section, index) => {
      section.hidden = index !== picker.selectedIndex;
    });
  };
  picker.addEventListener("change", show);
  show();
}

for (const button of document.querySelectorAll("th button")) {
  button.addEventListener("click", () => {
    const heading = button.parentElement;
    const body = heading.closest("table").tBodies[0];
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    const text = (row) => row.cells[heading.cellIndex].textContent;
    const value = (row) => parseFloat(text(row).replace("−", "-").replaceAll(",", ""));
    const compare = heading.classList.contains("n")
      ? (a, b) => value(a) - value(b)
      : (a, b) => text(a).localeCompare(text(b), undefined, { numeric: true });
    // Empty cells stay last in both directions.
    body.append(...[...body.rows].sort((a, b) => !text(a) - !text(b) || sign * compare(a, b)));
    for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  });
}
