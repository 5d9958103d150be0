// Other counts and groupings: where the members of these clusters go in each.

const NODE = 12, NODE_GAP = 16, LABEL_ROOM = 62;

// Nodes one under another, each as tall as its share.
function stacked(shares, order, scale, height) {
  const tops = [], gap = (height - scale * sum(shares)) / Math.max(order.length - 1, 1);
  let y = NODE_GAP / 2 + (order.length === 1 ? gap / 2 : 0);
  for (const at of order) [tops[at], y] = [y, y + scale * shares[at] + gap];
  return tops;
}

function flowChart({ title, shares, letters, sizes }, width) {
  const own = report.clusters.map(({ share }) => share), numbers = [...clusters.keys()];
  const source = (to) => sum(shares.map((row, from) => from * row[to])) / (sum(shares.map((row) => row[to])) || 1);
  const order = [...letters.keys()].sort((one, other) => source(one) - source(other)); // so that few ribbons cross
  const scale = 170, height = scale + NODE_GAP * (Math.max(own.length, order.length) - 1);
  const lefts = stacked(own, [...own.keys()], scale, height), rights = stacked(sizes, order, scale, height);
  const [start, end, middle] = [LABEL_ROOM + NODE, width - LABEL_ROOM - NODE, width / 2];
  const [leaving, arriving] = [[...lefts], [...rights]];
  const ribbons = shares.flatMap((row, from) => order.filter((to) => row[to]).map((to) => {
    const thick = scale * row[to], [left, right] = [leaving[from], arriving[to]];
    [leaving[from], arriving[to]] = [left + thick, right + thick];
    const d = `M${start} ${left}C${middle} ${left} ${middle} ${right} ${end} ${right}v${thick}C${middle} ${right + thick} ${middle} ${left + thick} ${start} ${left + thick}Z`;
    return svg("path", { d, fill: colourOf(numbers[from]), opacity: 0.42 });
  }));
  const node = (x, y, share, fill, name, anchor) => [
    svg("rect", { x, y, width: NODE, height: Math.max(scale * share, 1), rx: 2, fill }),
    svg("text", { x: anchor === "end" ? x - 6 : x + NODE + 6, y: y + (scale * share) / 2 + 4, "text-anchor": anchor },
      svg("tspan", { "font-weight": 700 }, name), ` ${percent(share)}`),
  ];
  return drawing(width, height + NODE_GAP, `From these clusters to ${title}`, ribbons,
    own.flatMap((share, at) => node(LABEL_ROOM, lefts[at], share, colourOf(numbers[at]), numbers[at], "end")),
    sizes.flatMap((share, at) => node(end, rights[at], share, SOFT, letters[at], "start")));
}

function flowTable({ shares, letters, names, sizes }) {
  const rows = letters.map((letter, to) => {
    const sources = report.clusters.map(({ cluster }, from) => [cluster, shares[from][to] / sizes[to]]);
    const main = sources.filter(([, share]) => share >= 0.1).sort((one, other) => other[1] - one[1]);
    const from = main.map(([number, share]) => html("span", { class: "member" }, `${percent(share)} from `, badge(number), " "));
    return [[html("b", {}, letter), names && ` ${names[to]}`], percent(sizes[to]), from];
  });
  return tableOf("sources", ["Cluster there", "Share", "Made of"], rows);
}

function startFlows() {
  const groupings = dataOf("groupings-data"), panel = byId("flow"), choices = all("[data-grouping]");
  let chosen = groupings.first, width = 0;

  function draw() {
    const grouping = groupings.each[chosen];
    for (const choice of choices) choice.querySelector("button").setAttribute("aria-pressed", choice.dataset.grouping === chosen);
    show(panel,
      html("h3", {}, grouping.title),
      html("p", { class: "aside" }, grouping.remark, grouping.option && [" To get it, use ", html("code", {}, grouping.option), "."]),
      grouping.shares && [flowChart(grouping, (width = panel.clientWidth)), flowTable(grouping)]);
    offerDownloads(panel);
  }

  for (const choice of choices) {
    choice.onclick = () => {
      chosen = choice.dataset.grouping;
      draw();
      panel.scrollIntoView({ block: "nearest" });
    };
  }
  addEventListener("resize", () => width !== panel.clientWidth && draw());
  draw();
}
