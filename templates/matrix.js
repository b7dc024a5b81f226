"use strict";
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const rows = Array.from(byId("grid").tBodies[0].rows);
const rowTexts = rows.map((row) => (row.cells[0].textContent + " " + row.cells[0].title).toLowerCase());
const columnTexts = data.columns.map((column) =>
  [column.distribution, ...column.cells.map((i) => data.names[i])].join(" ").toLowerCase());
const hiddenColumns = document.head.appendChild(document.createElement("style"));

// A word filters the probes, or the targets if only they have it.
function filter() {
  const words = byId("filter").value.toLowerCase().split(/\s+/).filter(Boolean);
  const names = rows.map((row) => row.cells[0].textContent.toLowerCase());
  const isTarget = (word) => !names.some((t) => t.includes(word)) && columnTexts.some((t) => t.includes(word));
  const targetWords = words.filter(isTarget);
  const probeWords = words.filter((word) => !targetWords.includes(word));
  const texts = names.some((name) => probeWords.every((word) => name.includes(word))) ? names : rowTexts;
  rows.forEach((row, i) => {
    row.hidden = !probeWords.every((word) => texts[i].includes(word)) ||
      (byId("differing").checked && !row.classList.contains("differs"));
  });
  const shown = columnTexts.map((text) => targetWords.length === 0 || targetWords.some((word) => text.includes(word)));
  const rules = shown.map((isShown, i) =>
    isShown ? "" : `#grid tr:not(#distributions) > :nth-child(${i + 2}) { display: none; }`).join("");
  for (const head of document.querySelectorAll("#distributions th + th")) {
    const count = data.columns.filter((column, i) => shown[i] && column.distribution === head.textContent).length;
    head.hidden = count === 0;
    head.colSpan = count;
  }
  // A new style sheet, even an equal one, restyles every cell.
  if (hiddenColumns.textContent !== rules) hiddenColumns.textContent = rules;
  byId("shown").textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length} probes shown`;
}

function add(tag, text) {
  if (text) byId("evidence").appendChild(document.createElement(tag)).textContent = text;
}

function openCell(cell) {
  const row = cell.parentNode.sectionRowIndex;
  byId("evidence").textContent = "";
  add("h2", `${rows[row].cells[0].textContent}: ${cell.textContent}`);
  add("p", data.questions[row]);
  add("p", rows[row].cells[0].title);
  for (const target of data.columns[cell.cellIndex - 1].cells) {
    const [reason, diagnostic, ...rest] = data.evidence[target][row];
    add("h3", data.names[target]);
    add("p", data.texts[reason]);
    add("pre", data.texts[diagnostic]);
    for (let i = 0; i < rest.length; i += 4) {
      add("p", `${data.texts[rest[i]]}:${rest[i + 1]} (the ${data.texts[rest[i + 2]]}'s)`);
      add("pre", data.texts[rest[i + 3]]);
    }
  }
  byId("detail").showModal();
}

function onCell(event) {
  if (event.target.tagName !== "TD" || (event.type === "keydown" && event.key !== "Enter")) return;
  event.preventDefault();
  openCell(event.target);
}

byId("filter").addEventListener("input", filter);
byId("differing").addEventListener("change", filter);
byId("grid").addEventListener("click", onCell);
byId("grid").addEventListener("keydown", onCell);
filter();
