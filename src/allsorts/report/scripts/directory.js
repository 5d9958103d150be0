// Single objects: finding one by its id, and saying where it is and why.

function openDirectory() {
  const data = dataOf("directory-data");
  if (!data) return null;
  const unpacked = ([kind, text]) => {
    const letters = atob(text), bytes = new Uint8Array(letters.length);
    for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
    return new window[kind](bytes.buffer);
  };
  const [cluster, confidence, outlier, next, reasons, values] =
    ["cluster", "confidence", "outlier", "next", "reasons", "values"].map((column) => unpacked(data[column]));
  const places = new Map([...clusters.keys()].map((number, place) => [number, place]));
  const each = reasons.length / next.length;
  let keys = null;

  function spelled(cue, value) {
    if (cue.levels) return cue.levels[value];
    if (Number.isNaN(value)) return "";
    if (cue.is_dated) return new Date(Math.floor(value) * 864e5).toISOString().slice(0, 10);
    const useGrouping = Math.abs(value) >= 1e4; // as in the rest of the page, so that a year has no comma
    return Number(value.toPrecision(7)).toLocaleString("en", { maximumFractionDigits: cue.decimals, useGrouping });
  }

  function reasonsOf(at) {
    const slots = [...reasons.subarray(at * each, (at + 1) * each).entries()].filter(([, signed]) => signed);
    return slots.map(([slot, signed]) => {
      const cue = data.cues[Math.abs(signed) - 1], value = values[at * each + slot];
      const usual = (place) => (cue.shares ? `true of ${percent(cue.shares[value][place])}` : cue.usual && `mean ${cue.usual[place]}`);
      const sides = [cluster[at], next[at]].map((number) => usual(places.get(number)));
      return { label: cue.label, value: spelled(cue, value), usual: sides, isFor: signed > 0 };
    });
  }

  // The very id if there is one, and otherwise all that hold the text, those that begin with it first.
  function find(typed) {
    const exact = data.ids.indexOf(typed), key = typed.trim().toLowerCase(), found = [[], [], []];
    if (exact >= 0) return [exact];
    keys ??= data.ids.map((id) => id.toLowerCase());
    keys.forEach((id, at) => id.includes(key) && found[id === key ? 0 : id.startsWith(key) ? 1 : 2].push(at));
    return found[0].length ? found[0] : [...found[1], ...found[2]];
  }

  const get = (at) => ({
    id: data.ids[at],
    cluster: cluster[at],
    confidence: confidence[at] / 100,
    isOutlier: outlier[at] > 0,
    next: next[at] ?? -1,
  });
  return { size: data.ids.length, find, get, reasonsOf };
}
