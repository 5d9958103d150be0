// Any table as CSV, and any chart as SVG or PNG.

// What a spreadsheet would run gets a leading apostrophe, as in clusters.csv.
const FORMULA = /^(\s*[=+\-@＝＋－＠]|[\t\r])/, HARMLESS = /^([-+]+|[-+]?[\d.,]+(e[-+]?\d+)?%?)$/i;
const CHARTS = "svg:is([role=img], [role=figure])";
const PAINTED = [
  "fill", "fill-opacity", "stroke", "stroke-width", "stroke-opacity", "stroke-dasharray", "stroke-linejoin",
  "opacity", "font-family", "font-size", "font-weight", "text-anchor", "overflow", "image-rendering",
];
const PNG_DENSITY = 3, PADDING = 14;

const oneLine = (text) => text.replace(/\s+/g, " ").trim();

function save(blob, title, format) {
  const name = title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ").trim().replaceAll(" ", "-").slice(0, 60);
  const link = html("a", { href: URL.createObjectURL(blob), download: `${name || "report"}.${format}` });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function saveRows(rows, title) {
  const inert = (text) => (FORMULA.test(text) && !HARMLESS.test(text) ? `'${text}` : text);
  const lines = rows.map((cells) => cells.map((cell) => `"${inert(String(cell)).replaceAll('"', '""')}"`).join(","));
  // Without the mark at its start, Excel does not take a file for UTF-8.
  save(new Blob(["\ufeff", lines.join("\r\n"), "\r\n"], { type: "text/csv" }), title, "csv");
}

function headingOver(element) {
  const isBefore = (heading) => heading.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING;
  return oneLine(all("h1, h2, h3").findLast(isBefore)?.innerText ?? "");
}

function saveTable(table) {
  const textOf = (cell) => (cell.querySelector(`:scope > ${CHARTS}:only-child`) ? "" : oneLine(cell.innerText));
  const rows = [...table.rows].map((row) => [...row.cells].flatMap((cell) => [textOf(cell), ...Array(cell.colSpan - 1).fill("")]));
  saveRows(rows.map((cells) => cells.filter((_, at) => rows.some((other) => other[at]))), headingOver(table));
}

// A copy that looks the same away from the page's styles.
function detached(chart) {
  const copy = chart.cloneNode(true), { width, height } = chart.getBoundingClientRect();
  const copies = [copy, ...all("*", copy)];
  [chart, ...all("*", chart)].forEach((element, at) => {
    const style = getComputedStyle(element);
    for (const name of PAINTED) copies[at].setAttribute(name, style.getPropertyValue(name));
    for (const name of ["class", "style", "tabindex"]) copies[at].removeAttribute(name);
  });
  return filled(copy, { width: Math.ceil(width), height: Math.ceil(height) }, []);
}

async function savePicture(chart, format, heading = "") {
  const titles = [heading, chart.getAttribute("aria-label")].filter(Boolean);
  const added = chart.getAttribute("role") === "figure" ? titles.slice(0, -1) : titles, top = PADDING + 20 * added.length;
  const [width, height] = [Math.max(Number(chart.getAttribute("width")), 300) + 2 * PADDING, Number(chart.getAttribute("height")) + top + PADDING];
  const lines = added.map((title, at) => svg("text", { x: PADDING, y: PADDING + 10 + 20 * at, "font-weight": at ? 400 : 700 }, shortened(title, Math.floor(width / 7.5))));
  const picture = drawing(width, height, titles.join(": "), svg("rect", { width, height, fill: "#fff" }), lines, filled(chart, { x: PADDING, y: top }, []));
  const text = new XMLSerializer().serializeToString(picture).replace(/[^\P{Cc}\s]|\p{Cs}/gu, "\ufffd"); // XML has no room for these
  if (format === "svg") return save(new Blob([text], { type: "image/svg+xml" }), titles.join(" "), format);
  const image = html("img", { src: `data:image/svg+xml,${encodeURIComponent(text)}` });
  await image.decode();
  const canvas = html("canvas", { width: width * PNG_DENSITY, height: height * PNG_DENSITY });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  canvas.toBlob((blob) => save(blob, titles.join(" "), format));
}

// Charts are many and small, so one pair of buttons goes to whichever is pointed at or has the focus.
let offered = null;
const chartButtons = html("div", { id: "save-chart", hidden: "" }, ["svg", "png"].map((format) => {
  const onclick = () => savePicture(detached(offered), format, headingOver(offered));
  return html("button", { onclick, "aria-label": `Save this chart as ${format.toUpperCase()}` }, format.toUpperCase());
}));

function offerChart({ type, target }) {
  const hasKeys = type === "pointerover" && chartButtons.querySelector(":focus-visible");
  if (hasKeys || chartButtons.contains(target)) return;
  offered = target.closest?.(CHARTS);
  chartButtons.hidden = !offered;
  if (!offered) return;
  const { right, top } = offered.getBoundingClientRect();
  chartButtons.style.left = `${right + scrollX - chartButtons.offsetWidth}px`;
  chartButtons.style.top = `${top + scrollY - chartButtons.offsetHeight + 4}px`;
}

function offerDownloads(within) {
  for (const chart of all(CHARTS, within)) {
    chart.tabIndex = 0;
    chart.onkeydown = (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      offerChart(event);
      chartButtons.firstChild.focus();
    };
  }
  for (const table of all("table", within)) {
    const button = html("button", { class: "quiet csv", onclick: () => saveTable(table), "aria-label": "Save this table as CSV" }, "CSV");
    (table.closest(".scrolls") ?? table).after(button);
  }
}

function startDownloads() {
  document.body.append(chartButtons);
  chartButtons.onkeydown = ({ key }) => {
    if (key === "Escape") offered.focus();
  };
  for (const type of ["pointerover", "focusin"]) document.addEventListener(type, offerChart);
  offerDownloads(document);
}
