// The list of clusters, in which the reader isolates, renames and merges them.

function startRoster(map) {
  const rows = new Map(all(".roster li").map((row) => [Number(row.dataset.cluster), row]));
  const ticked = () => [...rows.keys()].filter((number) => rows.get(number).querySelector(".tick").checked);

  function rename(number, typed) {
    const names = { ...state.names, [number]: typed.replace(/[\p{Cc}\s]+/gu, " ").trim() };
    if (!names[number] || (!isMerged(number) && names[number] === clusters.get(number).name)) delete names[number];
    change({ names });
  }

  function merge() {
    const group = ticked().flatMap(groupOf).sort((one, other) => one - other);
    const names = Object.fromEntries(Object.entries(state.names).filter(([number]) => !group.includes(Number(number))));
    const merges = [...state.merges.filter(([lead]) => !group.includes(lead)), group];
    for (const box of all(".roster .tick")) box.checked = false;
    change({ names, merges, isolated: null });
    rows.get(group[0]).querySelector(".rename").select();
  }

  function showRow(row, number) {
    const members = groupOf(number).map((each) => clusters.get(each)), share = sum(members.map((each) => each.share));
    const part = (selector) => row.querySelector(selector);
    row.hidden = leadOf(number) !== number;
    row.classList.toggle("merged", isMerged(number));
    row.style.setProperty("--share", `${100 * share}%`);
    part(".isolate").setAttribute("aria-pressed", state.isolated === number);
    part(".isolate").textContent = shortened(nameOf(number), 120);
    if (document.activeElement !== part(".rename")) part(".rename").value = nameOf(number);
    part(".of").textContent = `merged from ${groupOf(number).join(", ")}`;
    part(".size b").textContent = counted(sum(members.map((each) => each.size)));
    part(".size small").textContent = percent(share);
  }

  for (const [number, row] of rows) {
    row.onclick = (event) => event.target.closest("a, input") || isolate(number);
    row.onpointerenter = (event) => event.pointerType === "mouse" && map.preview(number);
    row.onpointerleave = () => map.preview(null);
    row.querySelector(".rename").oninput = (event) => rename(number, event.target.value);
    row.querySelector(".rename").onblur = () => showRow(row, number);
    row.querySelector(".tick").onchange = () => change({});
  }
  byId("edit").onclick = () => {
    const isEditing = byId("clusters").classList.toggle("editing");
    byId("edit").setAttribute("aria-expanded", isEditing);
    byId("edit").textContent = isEditing ? "Done" : "Rename or merge";
  };
  byId("merge").onclick = merge;
  byId("undo").onclick = () => change({ names: {}, merges: [] });
  byId("save-clusters").onclick = () => {
    const listed = [...rows].filter(([, row]) => !row.hidden).map(([number, row]) => [
      number, nameOf(number), standingOf(number), ...all(".size > *", row).map((cell) => cell.textContent.replaceAll(",", "")),
    ]);
    saveRows([["cluster", "name", "standing", "size", "share"], ...listed], "clusters");
  };

  follow(() => {
    rows.forEach(showRow);
    byId("merge").disabled = ticked().length < 2;
    byId("clusters").classList.toggle("isolating", state.isolated !== null);
    for (const name of all("[data-name]")) {
      const number = Number(name.dataset.name), isEdited = isMerged(number) || number in state.names;
      name.first ??= [...name.childNodes];
      // A chart cannot wrap a new name, so it says how many letters it has room for.
      name.replaceChildren(...(isEdited ? [shortened(nameAsFound(number), Number(name.dataset.room ?? Infinity))] : name.first));
    }
  });
}
