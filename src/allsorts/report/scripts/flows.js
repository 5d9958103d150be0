// Other counts and groupings: where the members of these clusters go in each.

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
  let chosen = groupings.first;

  function draw() {
    const grouping = groupings.each[chosen];
    for (const choice of choices) choice.querySelector("button").setAttribute("aria-pressed", choice.dataset.grouping === chosen);
    show(panel,
      html("h3", {}, grouping.title),
      html("p", { class: "aside" }, grouping.remark, grouping.option && [" To get it, use ", html("code", {}, grouping.option), "."]),
      grouping.shares && [byId(`flow to ${chosen}`.replaceAll(" ", "-")).content.cloneNode(true), flowTable(grouping)]);
    offerDownloads(panel);
  }

  for (const choice of choices) {
    choice.onclick = () => {
      chosen = choice.dataset.grouping;
      draw();
      panel.scrollIntoView({ block: "nearest" });
    };
  }
  draw();
}
