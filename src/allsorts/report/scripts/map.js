// The map: its view, its legend, and the object under the pointer.

const MARGIN = 10, REACH = 18, MOST_ZOOM = 64;

function startMap(directory) {
  const data = dataOf("map-data"), canvas = document.querySelector("#map canvas");
  const [tip, legend, menu] = ["tip", "legend", "colouring"].map(byId);
  const frame = {
    zoom: 1, x: 0, y: 0, width: 0, height: 0,
    across: (x) => frame.x + frame.zoom * (MARGIN + (x / data.side) * (frame.width - 2 * MARGIN)),
    down: (y) => frame.y + frame.zoom * (MARGIN + (1 - y / data.side) * (frame.height - 2 * MARGIN)),
  };
  let pointed = -1, marked = -1, previewed = null, choose = () => {};

  const layer = () => data.layers[state.colouring];
  const clusterOf = (at) => report.clusters[data.place[at]].cluster;
  const spotOf = (at) => [frame.across(data.x[at]), frame.down(data.y[at])];
  const scene = (rings) => sceneOf(data, frame, { layer: layer(), isolated: state.isolated ?? previewed, rings });

  function draw() {
    [frame.width, frame.height] = [canvas.clientWidth, canvas.clientHeight];
    frame.x = clamped(frame.x, frame.width * (1 - frame.zoom), 0);
    frame.y = clamped(frame.y, frame.height * (1 - frame.zoom), 0);
    canvas.style.touchAction = frame.zoom > 1 ? "none" : "pan-y";
    canvas.dataset.zoom = frame.zoom;
    paint(canvas, scene([pointed, marked]));
  }

  function showLegend() {
    const swatch = (entry) => svg("svg", { viewBox: "-1.5 -1.5 3 3", "aria-hidden": true }, inSvg({ ...entry, x: 0, y: 0, size: [1, 1] }));
    const entries = layer() || !byId("clusters") ? legendOf(data, layer()) : [];
    show(legend, entries.map((entry) => html("span", {}, swatch(entry), entry.text)));
    byId("show-all").hidden = state.isolated === null;
  }

  function asPicture() {
    const { width, height } = frame, entries = legendOf(data, layer()).slice(0, 40);
    const key = entries.flatMap((entry, at) => [
      inSvg({ ...entry, x: 10, y: height + 14 + 18 * at, size: [5, 5] }),
      svg("text", { x: 22, y: height + 18 + 18 * at }, shortened(entry.text, Math.floor(width / 7))),
    ]);
    const picture = svg("svg", { width, height }, scene([]).map(inSvg));
    return drawing(width, height + 10 + 18 * entries.length, `Map by ${layer()?.name ?? "cluster"}`, picture, key);
  }

  function thumbnail(at) {
    const { address, columns, lacking } = data.sheet, side = 84;
    if (lacking.includes(at)) return null;
    tip.style.setProperty("--sheet", tip.style.getPropertyValue("--sheet") || `url(${address})`);
    const place = `${-(at % columns) * side}px ${-Math.floor(at / columns) * side}px`;
    return html("div", { class: "picture", style: `background: var(--sheet) ${place} / ${columns * side}px` });
  }

  function record(at) {
    const where = `cluster ${leadOf(clusterOf(at))} (${shortened(nameOf(clusterOf(at)), 80)})`;
    if (!directory) return [html("div", {}, `${data.counts[at]} ${report.noun}, most in ${where}`)];
    const { id, confidence, isOutlier, next } = directory.get(at);
    const fields = [["confidence", confidence.toFixed(2)], ...data.fields.map(([name, texts]) => [name, texts[at]])];
    const reasons = directory.reasonsOf(at).filter(({ isFor }) => isFor).slice(0, 2);
    const because = reasons.map(({ label, value }) => (value ? `${label} (${value})` : label)).join(" and ");
    return [
      data.sheet && thumbnail(at),
      html("div", {}, html("b", {}, shortened(id, 40), isOutlier && " · outlier")),
      html("div", {}, `In ${where}`),
      ...fields.map(([name, text]) => text && html("div", {}, html("span", {}, `${name} `), text)),
      next >= 0 && html("div", { class: "next" }, `Next best is cluster ${next}.`, because && ` It is here mainly for its ${because}.`),
    ];
  }

  function point(at) {
    if (at === pointed) return;
    pointed = at;
    tip.hidden = at < 0;
    draw();
    if (at < 0) return;
    show(tip, record(at));
    const [x, y] = spotOf(at), { offsetWidth: wide, offsetHeight: tall } = tip;
    const left = x > frame.width / 2 ? x - wide - 14 : x + 14, fitsBeside = left >= 0 && left + wide <= frame.width;
    tip.style.left = `${clamped(left, 0, frame.width - wide)}px`;
    tip.style.top = `${fitsBeside ? clamped(y - 20, 0, frame.height - tall) : y + 14}px`;
  }

  // The object in view, and not faded, whose offset from a spot costs least.
  function nearest([x, y], cost, least = Infinity) {
    let best = -1;
    data.x.forEach((_, at) => {
      const [ownX, ownY] = spotOf(at), own = cost(ownX - x, ownY - y);
      const isInView = ownX >= 0 && ownX <= frame.width && ownY >= 0 && ownY <= frame.height;
      if (own < least && isInView && (state.isolated ?? leadOf(clusterOf(at))) === leadOf(clusterOf(at))) [best, least] = [at, own];
    });
    return best;
  }

  const centre = () => [frame.width / 2, frame.height / 2];
  const moves = {
    pointAt: (x, y) => point(nearest([x, y], Math.hypot, REACH)),
    unpoint: () => point(-1),
    choose: () => pointed >= 0 && choose(pointed),
    step(right, down) {
      const ahead = (x, y) => (x * right + y * down > 0 ? x * right + y * down + 2 * Math.abs(x * down - y * right) : Infinity);
      const found = pointed < 0 ? nearest(centre(), Math.hypot) : nearest(spotOf(pointed), ahead);
      if (found >= 0) point(found);
    },
    pan(right, down) {
      Object.assign(frame, { x: frame.x + right, y: frame.y + down });
      point(-1);
      draw();
    },
    zoom(factor, [x, y] = pointed < 0 ? centre() : spotOf(pointed)) {
      const by = clamped(frame.zoom * factor, 1, MOST_ZOOM) / frame.zoom;
      frame.zoom = clamped(frame.zoom * factor, 1, MOST_ZOOM);
      moves.pan((x - frame.x) * (1 - by), (y - frame.y) * (1 - by));
    },
  };
  startMapControls(canvas, moves);

  const groups = new Map();
  data.layers.forEach(({ group, name }, at) => {
    if (!groups.has(group)) groups.set(group, menu.appendChild(html("optgroup", { label: group })));
    groups.get(group).append(html("option", { value: at }, name));
  });
  menu.onchange = () => change({ colouring: menu.value });
  byId("show-all").onclick = () => isolate(null);
  for (const format of ["svg", "png"]) byId(`map-${format}`).onclick = () => savePicture(asPicture(), format);
  follow(() => {
    menu.value = layer() ? state.colouring : "";
    showLegend();
    draw();
  });
  new ResizeObserver(draw).observe(canvas);

  return {
    preview: (number) => ((previewed = number), draw()),
    mark: (at) => at !== marked && ((marked = at), draw()),
    onChoice: (handler) => (choose = handler),
  };
}
