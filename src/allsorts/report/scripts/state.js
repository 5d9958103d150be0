// The clusters, and what the reader has done to them. Every other script follows this.

const report = dataOf("report-data") ?? { clusters: [] };
const clusters = new Map(report.clusters.map((cluster) => [cluster.cluster, cluster]));
const state = { names: {}, merges: [], isolated: null, colouring: "" };
const followers = [];

// The tab keeps the state through Back and a reload, and never gives it to other clusters.
const STORED_AS = JSON.stringify([location.pathname, report.clusters]);
function withStorage(use) {
  try {
    use(sessionStorage);
  } catch {
    // A notebook's frame has none.
  }
}
withStorage((storage) => Object.assign(state, JSON.parse(storage.getItem(STORED_AS))));

function change(changes) {
  Object.assign(state, changes);
  withStorage((storage) => storage.setItem(STORED_AS, JSON.stringify(state)));
  for (const follower of followers) follower();
}

function follow(follower) {
  followers.push(follower);
  follower();
}

// Merged clusters go by their lowest number, as they do in a run.
const groupOf = (number) => state.merges.find((group) => group.includes(number)) ?? [number];
const leadOf = (number) => groupOf(number)[0];
const isMerged = (number) => groupOf(number).length > 1;
const nameOf = (number) => state.names[leadOf(number)] ?? groupOf(number).map((each) => clusters.get(each).name).join(" + ");
const standingOf = (number) => (isMerged(number) ? "merged" : clusters.get(number).mark);

// Figures are of the clusters as they were found, so beside them a merged one keeps its own name.
function nameAsFound(number) {
  if (!isMerged(number)) return nameOf(number);
  return `${clusters.get(number).name} (now in ${state.names[leadOf(number)] ?? groupOf(number).join("+")})`;
}

const colourOf = (code) => report.palette[code % report.palette.length];
const badge = (number) => html("span", { class: "badge", style: clusters.get(number).tint }, number);
const named = (number, name = nameAsFound(number)) => html("span", { class: "named" }, badge(number), " ", html("span", {}, name));

function isolate(number) {
  change({ isolated: number === state.isolated ? null : number });
}
