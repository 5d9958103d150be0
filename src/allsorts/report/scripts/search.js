// The search box.

const MOST_SUGGESTED = 8;

function startSearch(directory, map) {
  const box = byId("search"), answer = byId("found");

  function reasonsTable(at, { cluster, next }) {
    const rows = directory.reasonsOf(at).map(({ label, value, usual, isFor }) => [
      label, html("b", {}, value), ...usual, badge(isFor ? cluster : next),
    ]);
    return rows.length > 0 && tableOf("reasons", ["Measure", "Its value", `In cluster ${cluster}`, `In cluster ${next}`, "Points to"], rows);
  }

  function record(at) {
    const object = directory.get(at), { cluster, next } = object, title = html("b", {}, object.id);
    if (cluster < 0) return [html("p", {}, title, " has nothing to compare, so it is in no cluster.")];
    const marks = [standingOf(cluster), object.isOutlier && "outlier"].filter(Boolean);
    const lacking = clusters.size > 1 && html("p", { class: "aside small" }, "This page has no reasons for it: they would have taken a second pass over the data.");
    return [
      html("p", { class: "where" }, title, " is in ", named(leadOf(cluster), nameOf(cluster)), ...marks.flatMap((mark) => [" ", html("span", { class: "standing" }, mark)])),
      next >= 0 && html("p", { class: "aside" },
        isMerged(cluster) ? `Before the merge it was in cluster ${cluster}, with confidence ` : "Confidence ",
        `${object.confidence.toFixed(2)} of 1: how clearly it is there and in no other. Next most likely: cluster ${next}, ${nameAsFound(next)}.`),
      next >= 0 ? reasonsTable(at, object) : lacking,
    ];
  }

  function suggestions(found) {
    const choices = found.slice(0, MOST_SUGGESTED).map((at) => {
      const { id, cluster } = directory.get(at);
      return html("button", { onclick: () => lookUp(id) }, shortened(id, 40), " ", cluster >= 0 && badge(leadOf(cluster)));
    });
    return [html("p", { class: "aside" }, `${counted(found.length)} ids match.`), html("p", { class: "choices" }, choices)];
  }

  function search() {
    const found = box.value.trim() ? directory.find(box.value) : null;
    map.mark(found?.length === 1 ? found[0] : -1);
    if (!found) show(answer);
    else if (!found.length) show(answer, html("p", { class: "aside" }, box.dataset.none));
    else show(answer, found.length === 1 ? record(found[0]) : suggestions(found));
  }

  function lookUp(id) {
    box.value = id;
    search();
    byId("find").scrollIntoView({ block: "nearest" });
  }

  box.oninput = search;
  map.onChoice((at) => lookUp(directory.get(at).id));
  for (const member of all("[data-id]")) member.onclick = () => lookUp(member.dataset.id);
  byId("save-members")?.addEventListener("click", () => {
    const rows = Array.from({ length: directory.size }, (_, at) => {
      const { id, cluster, isOutlier } = directory.get(at);
      return [id, cluster < 0 ? -1 : leadOf(cluster), cluster < 0 ? "" : nameOf(cluster), isOutlier];
    });
    saveRows([["id", "cluster", "name", "outlier"], ...rows], "members");
  });
  follow(search);
}
