// Two clusters side by side, with the measures in which they differ most first.

const MOST_COMPARED = 10;
// The bounds of Romano and others (2006) for Cliff's delta.
const SIZES = [[0.474, "large"], [0.33, "medium"], [0.147, "small"], [0, "slight"]];

// How much more often one is in a higher bin than the other, rather than a lower.
function cliffsDelta(one, other) {
  return sum(one.map((share, bin) => share * (sum(other.slice(0, bin)) - sum(other.slice(bin + 1)))));
}

function startCompare() {
  const measures = dataOf("compare-data"), menus = all("#compare select");
  const WIDTH = 220;
  let showsAll = false;

  function histograms(measure, sides, colours) {
    const top = Math.max(...sides.flat()) || 1, step = WIDTH / sides[0].length;
    const outline = (shares) => `M0 36${shares.map((share) => `V${(36 - (34 * share) / top).toFixed(1)}h${step}`).join("")}V36`;
    const paths = sides.map((shares, side) => svg("path", { d: outline(shares), fill: colours[side], "fill-opacity": 0.3, stroke: colours[side], "stroke-width": 1.5 }));
    const ticks = measure.ticks.map((tick, end) => svg("text", { x: end * WIDTH, y: 50, fill: SOFT, "text-anchor": end ? "end" : "start" }, tick));
    return drawing(WIDTH, 53, measure.label, paths, ticks);
  }

  function bars(label, shares, colours) {
    const bar = (share, side, fill) => svg("rect", { y: 2 + 12 * side, width: WIDTH * share, height: 9, rx: 2, fill });
    return drawing(WIDTH, 25, label, shares.flatMap((share, side) => [bar(1, side, "#eef1f4"), bar(share, side, colours[side])]));
  }

  function contrast(measure, places, colours) {
    const sides = places.map((place) => measure.shares[place]);
    if (!sides.every((shares) => shares?.length)) return [];
    if (!measure.levels) {
      const figures = places.map((place) => measure.figures[place]);
      return [{ label: measure.label, figures, effect: Math.abs(cliffsDelta(...sides)), chart: () => histograms(measure, sides, colours) }];
    }
    // Of two labels that differ alike, as yes and no do, the last is the one that says something.
    const gaps = sides[0].map((share, level) => Math.abs(share - sides[1][level]));
    const level = gaps.findLastIndex((gap) => gap > Math.max(...gaps) - 1e-3), shares = sides.map((side) => side[level]);
    const label = `${measure.label}: ${shortened(measure.levels[level], 80)}`;
    return [{ label, figures: shares.map(percent), effect: gaps[level], chart: () => bars(label, shares, colours) }];
  }

  function compare() {
    const places = menus.map((menu) => menu.selectedIndex), numbers = places.map((place) => report.clusters[place].cluster);
    const found = measures.flatMap((measure) => contrast(measure, places, numbers.map(colourOf))).sort((one, other) => other.effect - one.effect);
    const rows = found.slice(0, showsAll ? Infinity : MOST_COMPARED).map(({ label, figures, effect, chart }) => {
      const size = SIZES.find(([least]) => effect >= least)[1];
      return [label, ...figures.map((figure) => html("b", {}, figure)), html("span", { class: size }, size), chart()];
    });
    const nothing = places[0] === places[1] ? "Choose two different clusters." : !rows.length && "There are no figures to compare.";
    const table = tableOf("contrasts", ["Measure", ...numbers.map((number) => named(number)), "Difference", ""], rows);
    show(byId("compared"), nothing ? html("p", { class: "aside" }, nothing) : table);
    byId("compare-all").hidden = Boolean(nothing) || rows.length === found.length;
    offerDownloads(byId("compared"));
  }

  menus.forEach((menu, side) => {
    menu.append(...report.clusters.map(({ cluster }) => html("option", { value: cluster })));
    menu.selectedIndex = side;
    menu.onchange = compare;
  });
  byId("compare-all").onclick = () => ((showsAll = true), compare());
  follow(() => {
    for (const option of all("#compare option")) option.textContent = `${option.value} · ${shortened(nameAsFound(Number(option.value)), 70)}`;
    compare();
  });
}
