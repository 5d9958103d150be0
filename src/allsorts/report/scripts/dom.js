// Small helpers. Everything from the data reaches the page as text nodes, never as markup.

const SVG = "http://www.w3.org/2000/svg";
const INK = "#1b2430", SOFT = "#5a6572";
const FONT = "system-ui, -apple-system, 'Segoe UI', Roboto, sans-serif";

const byId = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const dataOf = (id) => byId(id) && JSON.parse(byId(id).textContent);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else element.setAttribute(name, value);
  }
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}
const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) => filled(document.createElementNS(SVG, tag), attributes, children);
const show = (element, ...children) => element.replaceChildren(...children.flat().filter(Boolean));

function drawing(width, height, label, ...children) {
  const frame = { width, height, viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label };
  return svg("svg", { ...frame, "font-family": FONT, "font-size": 12, fill: INK }, ...children);
}

function tableOf(className, titles, rows) {
  const head = html("tr", {}, titles.map((title) => html("th", { scope: "col" }, title)));
  const body = rows.map((cells) => html("tr", {}, cells.map((cell) => html("td", {}, cell))));
  return html("table", { class: className }, head, body);
}

const sum = (values) => values.reduce((total, value) => total + value, 0);
const clamped = (value, low, high) => Math.max(low, Math.min(value, high));
const counted = (count) => count.toLocaleString("en");
const shortened = (text, most) => ([...text].length > most ? `${[...text].slice(0, most - 1).join("")}…` : text);

// Only none is 0%, and only all is 100%.
function percent(share) {
  if (share > 1e-9 && share < 0.005) return "<1%";
  return share >= 0.995 && share < 1 - 1e-9 ? ">99%" : `${Math.round(100 * share)}%`;
}
