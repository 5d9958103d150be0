// What the map shows, as a list of marks. The canvas and the saved picture both paint that list.

const SHAPES = report.shapes ?? [], [DISC] = SHAPES;
const RING = `${DISC}M.75 0A.75.75 0 0 1-.75 0A.75.75 0 0 1 .75 0Z`, CELL = "M-.5-.5h1v1h-1Z";
const RAMP = [[235, 205, 30], [94, 201, 98], [33, 145, 140], [59, 82, 139], [68, 1, 84]]; // viridis, its yellow darkened
const UNKNOWN = "#cfd4da";

function shade(code) {
  const step = Math.min(Math.floor(code / 25), 3), share = code / 25 - step;
  return `rgb(${RAMP[step].map((low, at) => Math.round(low + share * (RAMP[step + 1][at] - low)))})`;
}

function styleOf(code, layer, isPooled) {
  if (code < 0) return { fill: UNKNOWN, path: isPooled ? CELL : DISC };
  const path = isPooled ? CELL : layer?.ends ? DISC : SHAPES[code % SHAPES.length];
  return { fill: layer?.ends ? shade(code) : colourOf(code), path };
}

// `frame` turns places in the data into places on the screen. `rings` are objects to point out.
function sceneOf(data, frame, { layer, isolated, rings }) {
  const leads = report.clusters.map(({ cluster }) => leadOf(cluster));
  const fullest = data.counts && Math.max(...data.counts);
  const radius = clamped(62 / Math.sqrt(data.x.length), 2.2, 5) * frame.zoom ** 0.25 * Math.min(1, Math.sqrt(frame.width / 520));
  const isShown = (place) => isolated === null || leads[place] === isolated;
  const marks = data.x.map((_, at) => {
    const side = data.counts && data.step * (0.35 + 0.6 * Math.sqrt(data.counts[at] / fullest));
    return {
      ...styleOf(layer ? layer.codes[at] : leads[data.place[at]], layer, data.counts),
      x: frame.across(data.x[at]),
      y: frame.down(data.y[at]),
      size: side ? [frame.across(side) - frame.across(0), frame.down(0) - frame.down(side)] : [radius, radius],
      opacity: isShown(data.place[at]) ? 0.8 : 0.07,
    };
  });
  const taken = [];
  const labels = data.labels.filter(([place]) => isShown(place)).flatMap(([place, mapX, mapY]) => {
    const x = frame.across(mapX);
    let y = frame.down(mapY);
    while (taken.some(([otherX, otherY]) => Math.hypot(otherX - x, otherY - y) < 24)) y += 3;
    taken.push([x, y]);
    return [
      { path: DISC, x, y, size: [12, 12], fill: layer ? SOFT : colourOf(leads[place]) },
      { path: DISC, x, y, size: [10, 10], fill: "#fff" },
      { text: leads[place], x, y: y + 4 },
    ];
  });
  const pointers = rings.filter((at) => marks[at]).map((at) => ({ ...marks[at], path: RING, size: [radius + 6, radius + 6], fill: INK, opacity: 1 }));
  return [...marks.sort((one, other) => one.opacity - other.opacity), ...labels, ...pointers];
}

function legendOf(data, layer) {
  const entry = (code, text) => ({ ...styleOf(code, layer, data.counts), text });
  if (!layer) return [...clusters.keys()].filter((n) => leadOf(n) === n).map((n) => entry(n, `${n} ${nameOf(n)}`));
  const known = layer.ends
    ? [0, 25, 50, 75, 100].map((code) => entry(code, { 0: `${layer.ends[0]} or less`, 100: `${layer.ends[1]} or more` }[code] ?? ""))
    : layer.levels.map((level, code) => entry(code, level));
  return layer.codes.includes(-1) ? [...known, entry(-1, "unknown")] : known;
}

const outlines = new Map();
function paint(canvas, scene) {
  const density = Math.max(2, devicePixelRatio), pen = canvas.getContext("2d");
  Object.assign(canvas, { width: canvas.clientWidth * density, height: canvas.clientHeight * density });
  Object.assign(pen, { font: `700 12px ${FONT}`, textAlign: "center" });
  for (const { path, text, x, y, size = [1, 1], fill = INK, opacity = 1 } of scene) {
    pen.setTransform(density * size[0], 0, 0, density * size[1], density * x, density * y);
    Object.assign(pen, { fillStyle: fill, globalAlpha: opacity });
    if (path && !outlines.has(path)) outlines.set(path, new Path2D(path));
    if (path) pen.fill(outlines.get(path));
    else pen.fillText(text, 0, 0);
  }
}

function inSvg({ path, text, x, y, size, fill, opacity = 1 }) {
  if (!path) return svg("text", { x, y, "font-weight": 700, "text-anchor": "middle" }, text);
  const transform = `translate(${x.toFixed(1)} ${y.toFixed(1)}) scale(${size.map((side) => side.toFixed(1))})`;
  return svg("path", { d: path, transform, fill, opacity });
}
