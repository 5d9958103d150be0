// The options, or the Python, that repeat the reader's edits in a run.

// As Python's shlex.quote: nothing means anything to a POSIX shell between single quotes.
const forShell = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`);
const nameOptions = (names) => Object.entries(names).map(([number, name]) => `--name ${forShell(`${number}=${name}`)}`);
const mergeOptions = () => state.merges.map((group) => `--merge ${group}`);

function editsInPython() {
  const merges = state.merges.map((group) => `[${group.join(", ")}]`).join(", ");
  const names = Object.entries(state.names).map(([number, name]) => `${number}: ${JSON.stringify(name)}`).join(", ");
  return `result = result${merges && `.merged(${merges})`}${names && `.renamed({${names}})`}`;
}

function startRepeat() {
  const { unnamed, names, is_python } = dataOf("repeat-data"), asRun = byId("command").textContent;

  function wholeCommand() {
    if (is_python) return `${asRun}\n${editsInPython()}`;
    const kept = Object.entries(names).filter(([number]) => !isMerged(Number(number)));
    return [unnamed, ...mergeOptions(), ...nameOptions({ ...Object.fromEntries(kept), ...state.names })].join(" \\\n  ");
  }

  follow(() => {
    const options = [...mergeOptions(), ...nameOptions(state.names)];
    byId("edits").hidden = byId("undo").disabled = !options.length;
    byId("options").textContent = is_python ? editsInPython() : options.join(" ");
    byId("command").textContent = options.length ? wholeCommand() : asRun;
    for (const button of all("[data-copies]")) button.textContent = "Copy";
  });
  for (const button of all("[data-copies]")) {
    button.onclick = () => {
      const text = byId(button.dataset.copies);
      getSelection().selectAllChildren(text); // for Ctrl+C, where a page may not copy
      navigator.clipboard?.writeText(text.textContent).then(() => (button.textContent = "Copied"), () => {});
    };
  }
}
