// The map. Everything from the data reaches the page as text nodes, never as markup.
"use strict";
(() => {
  const byId = (id) => document.getElementById(id);
  if (!byId("map")) return;
  const data = JSON.parse(byId("map-data").textContent);
  const [tip, legend, menu] = ["tip", "legend", "colouring"].map(byId);
  const canvas = document.querySelector("#map canvas");
  const pen = canvas.getContext("2d");
  const RAMP = [[235, 205, 30], [94, 201, 98], [33, 145, 140], [59, 82, 139], [68, 1, 84]]; // viridis, its yellow darkened
  const GAP = "#cfd4da", MARGIN = 10, REACH = 18, MOST_ZOOM = 64;
  const radius = Math.max(2.2, Math.min(5, 62 / Math.sqrt(data.x.length)));
  let view = { zoom: 1, x: 0, y: 0 }, width = 0, height = 0;
  let layer = null, pointed = -1, focused = -1, drag = null;

  function add(parent, tag, text = "", className = "") {
    const child = Object.assign(document.createElement(tag), { textContent: text, className });
    return parent.appendChild(child);
  }

  // Drawing.

  const across = (x) => view.x + view.zoom * (MARGIN + (x / data.side) * (width - 2 * MARGIN));
  const down = (y) => view.y + view.zoom * (MARGIN + (1 - y / data.side) * (height - 2 * MARGIN));
  const colourOf = (code) => (code < 0 ? GAP : data.palette[code % data.palette.length]);
  const codeOf = (at) => (layer ? layer.codes[at] : data.clusters[data.place[at]][0]);

  function shade(code) {
    const step = Math.min(Math.floor(code / 25), 3), share = code / 25 - step;
    return `rgb(${RAMP[step].map((low, at) => Math.round(low + share * (RAMP[step + 1][at] - low)))})`;
  }

  // Shapes tell the colours apart for those who cannot, and when the colours run out.
  function mark(pen, x, y, size, code) {
    const shape = code < 0 ? 0 : (code + Math.floor(code / data.palette.length)) % 5;
    const [corners, turn] = [[0, 0], [3, 0], [4, 0.5], [4, 0], [3, 0.5]][shape];
    pen.beginPath();
    if (!corners) pen.arc(x, y, size, 0, 2 * Math.PI);
    for (let corner = 0; corner < corners; corner++) {
      const angle = (2 * Math.PI * (corner + turn)) / corners;
      pen.lineTo(x + 1.3 * size * Math.sin(angle), y - 1.3 * size * Math.cos(angle));
    }
    pen.fill();
  }

  function drawObjects() {
    const fullest = data.counts && Math.max(...data.counts);
    const isShaded = layer && layer.ends, size = radius * view.zoom ** 0.25;
    data.x.forEach((_, at) => {
      const code = codeOf(at), x = across(data.x[at]), y = down(data.y[at]);
      pen.fillStyle = isShaded && code >= 0 ? shade(code) : colourOf(code);
      pen.globalAlpha = focused < 0 || focused === data.place[at] ? 0.8 : 0.08;
      if (!data.counts) return mark(pen, x, y, size, isShaded ? 0 : code);
      const side = data.step * (0.35 + 0.6 * Math.sqrt(data.counts[at] / fullest));
      const w = across(side) - across(0), h = down(0) - down(side);
      pen.fillRect(x - w / 2, y - h / 2, w, h);
    });
    pen.globalAlpha = 1;
  }

  function ring(x, y, size, colour) {
    Object.assign(pen, { strokeStyle: colour, lineWidth: 2 });
    pen.beginPath();
    pen.arc(x, y, size, 0, 2 * Math.PI);
    pen.stroke();
  }

  function drawLabels() {
    Object.assign(pen, { font: "700 12px system-ui, sans-serif", textAlign: "center" });
    const taken = [];
    for (const [place, mapX, mapY] of data.labels) {
      const number = data.clusters[place][0], x = across(mapX);
      let y = down(mapY);
      while (taken.some(([otherX, otherY]) => Math.hypot(otherX - x, otherY - y) < 22)) y += 3;
      taken.push([x, y]);
      ring(x, y, 11, layer ? "#5a6572" : colourOf(number));
      pen.fillStyle = "#fffffff0";
      mark(pen, x, y, 10, 0);
      pen.fillStyle = "#1b2430";
      pen.fillText(number, x, y + 4);
    }
  }

  function draw() {
    const density = Math.max(2, devicePixelRatio);
    [width, height] = [canvas.clientWidth, canvas.clientHeight];
    Object.assign(canvas, { width: width * density, height: height * density });
    pen.scale(density, density);
    view.x = Math.min(0, Math.max(view.x, width * (1 - view.zoom)));
    view.y = Math.min(0, Math.max(view.y, height * (1 - view.zoom)));
    canvas.style.touchAction = view.zoom > 1 ? "none" : "auto";
    drawObjects();
    drawLabels();
    if (pointed >= 0) ring(across(data.x[pointed]), down(data.y[pointed]), radius + 4, "#1b2430");
  }

  function drawLegend() {
    legend.replaceChildren();
    if (!layer) return;
    if (layer.ends) {
      add(legend, "span", layer.ends[0]);
      add(legend, "span", "", "ramp").style.background = `linear-gradient(90deg, ${[0, 25, 50, 75, 100].map(shade)})`;
      add(legend, "span", layer.ends[1]);
    }
    const entries = [...(layer.levels || []).entries()];
    for (const [code, level] of layer.codes.includes(-1) ? [...entries, [-1, "unknown"]] : entries) {
      const entry = add(legend, "span");
      const swatch = Object.assign(add(entry, "canvas"), { width: 28, height: 28 }).getContext("2d");
      swatch.fillStyle = colourOf(code);
      mark(swatch, 14, 14, 10, data.counts ? 0 : code);
      entry.append(level);
    }
  }

  // The object under the pointer.

  const title = (place) => `${data.clusters[place][0]} (${data.clusters[place][1]})`;

  function showPicture(at) {
    const { address, columns, lacking } = data.sheet, side = 84;
    if (lacking.includes(at)) return;
    tip.style.setProperty("--sheet", tip.style.getPropertyValue("--sheet") || `url(${address})`);
    const place = `${-(at % columns) * side}px ${-Math.floor(at / columns) * side}px`;
    add(tip, "div", "", "picture").style.background = `var(--sheet) ${place} / ${columns * side}px`;
  }

  function showRecord(at) {
    if (data.sheet) showPicture(at);
    add(add(tip, "div"), "b", data.ids[at] + (data.outliers.includes(at) ? " · outlier" : ""));
    add(tip, "div", `Cluster ${title(data.place[at])}`);
    const fields = data.fields.map(([name, texts]) => [name, texts[at]]);
    for (const [name, text] of [["confidence", data.confidence[at].toFixed(2)], ...fields]) {
      if (text) add(add(tip, "div"), "span", `${name} `).after(text);
    }
    if (data.clusters.length < 2) return;
    const reasons = data.reasons[at].filter((part) => part >= 0).map((part) => data.parts[part]);
    const because = reasons.length ? ` It is here mainly for its ${reasons.join(" and ")}.` : "";
    add(tip, "div", `Next best is cluster ${data.clusters[data.next[at]][0]}.${because}`, "next");
  }

  function point(x, y) {
    let nearest = -1, least = REACH;
    data.x.forEach((_, at) => {
      const distance = Math.hypot(across(data.x[at]) - x, down(data.y[at]) - y);
      if (distance < least) [nearest, least] = [at, distance];
    });
    if (nearest !== pointed) {
      pointed = nearest;
      tip.replaceChildren();
      if (pointed >= 0 && data.ids) showRecord(pointed);
      else if (pointed >= 0) add(tip, "div", `${data.counts[pointed]} objects, most in cluster ${title(data.place[pointed])}`);
      draw();
    }
    tip.hidden = pointed < 0;
    const { offsetWidth: wide, offsetHeight: tall } = tip;
    const left = x > width / 2 ? x - wide - 14 : x + 14, fitsBeside = left >= 0 && left + wide <= width;
    tip.style.left = `${Math.max(0, Math.min(left, width - wide))}px`;
    tip.style.top = `${fitsBeside ? Math.max(0, Math.min(y - 20, height - tall)) : y + 14}px`;
  }

  // Controls. A plain wheel still scrolls the page.

  const unpoint = () => point(-width, -height);

  function zoom(factor, x = width / 2, y = height / 2) {
    const by = Math.max(1, Math.min(view.zoom * factor, MOST_ZOOM)) / view.zoom;
    view = { zoom: view.zoom * by, x: x - (x - view.x) * by, y: y - (y - view.y) * by };
    unpoint();
    draw();
  }

  canvas.onpointerdown = (event) => {
    drag = { x: event.offsetX - view.x, y: event.offsetY - view.y };
    point(event.offsetX, event.offsetY);
  };
  canvas.onpointermove = (event) => {
    if (!drag || !event.buttons || view.zoom === 1) return point(event.offsetX, event.offsetY);
    Object.assign(view, { x: event.offsetX - drag.x, y: event.offsetY - drag.y });
    zoom(1);
  };
  canvas.onpointerleave = (event) => event.pointerType === "mouse" && unpoint();
  canvas.ondblclick = (event) => zoom(2, event.offsetX, event.offsetY);
  canvas.onwheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoom(Math.exp(-event.deltaY / 200), event.offsetX, event.offsetY);
  };
  byId("zoom-in").onclick = () => zoom(1.6);
  byId("zoom-out").onclick = () => zoom(1 / 1.6);
  byId("zoom-reset").onclick = () => zoom(0);

  const groups = new Map();
  data.layers.forEach(({ group, name }, at) => {
    if (!groups.has(group)) groups.set(group, Object.assign(add(menu, "optgroup"), { label: group }));
    add(groups.get(group), "option", name).value = at;
  });
  menu.onchange = () => {
    layer = data.layers[menu.value] || null;
    drawLegend();
    draw();
  };
  for (const row of document.querySelectorAll(".roster li")) {
    row.onmouseenter = row.onmouseleave = (event) => {
      focused = event.type === "mouseenter" ? Number(row.dataset.place) : -1;
      draw();
    };
  }
  new ResizeObserver(draw).observe(canvas);
  draw();
})();
