// The mouse, fingers, keys and buttons that move the map. A plain wheel still scrolls the page.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOM_STEP = 1.6, PAN_STEP = 60, LEAST_DRAG = 4, DIGITS_APART = 600; // pixels, and milliseconds

function startMapControls(canvas, moves) {
  const pressed = new Map();
  let dragged = 0, digits = { text: "", time: 0 };

  function spotOf({ clientX, clientY }) {
    const { left, top } = canvas.getBoundingClientRect();
    return [clientX - left - canvas.clientLeft, clientY - top - canvas.clientTop];
  }

  function grip() {
    const [[x, y], [otherX, otherY] = [x, y]] = pressed.values();
    return { middle: [(x + otherX) / 2, (y + otherY) / 2], span: Math.hypot(x - otherX, y - otherY) };
  }

  canvas.onpointerdown = (event) => {
    dragged = pressed.size ? Infinity : 0;
    pressed.set(event.pointerId, spotOf(event));
    canvas.setPointerCapture(event.pointerId);
    moves.pointAt(...spotOf(event));
  };
  canvas.onpointermove = (event) => {
    if (!pressed.has(event.pointerId)) return moves.pointAt(...spotOf(event));
    const before = grip();
    pressed.set(event.pointerId, spotOf(event));
    const { middle, span } = grip(), shift = middle.map((along, axis) => along - before.middle[axis]);
    if ((dragged += Math.hypot(...shift)) < LEAST_DRAG) return;
    if (span && before.span) moves.zoom(span / before.span, before.middle);
    moves.pan(...shift);
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => {
    pressed.delete(event.pointerId);
    if (event.type === "pointerup" && event.pointerType === "mouse" && dragged < LEAST_DRAG) moves.choose();
  };
  // One finger may scroll the page past the map, but two are the map's.
  canvas.addEventListener("touchmove", (event) => event.touches.length > 1 && event.cancelable && event.preventDefault(), { passive: false });
  canvas.onpointerleave = (event) => event.pointerType === "mouse" && moves.unpoint();
  canvas.onblur = moves.unpoint;
  canvas.ondblclick = (event) => moves.zoom(2, spotOf(event));
  canvas.onwheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    moves.zoom(Math.exp(-event.deltaY / 200), spotOf(event));
  };

  function typeDigit({ key, timeStamp }) {
    const longer = timeStamp - digits.time < DIGITS_APART && digits.text + key;
    digits = { text: longer && Number(longer) > 9 && clusters.has(Number(longer)) ? longer : key, time: timeStamp };
    if (clusters.has(Number(digits.text))) isolate(leadOf(Number(digits.text)));
  }

  const keys = {
    "+": () => moves.zoom(ZOOM_STEP),
    "=": () => moves.zoom(ZOOM_STEP),
    "-": () => moves.zoom(1 / ZOOM_STEP),
    Home: () => moves.zoom(0),
    Enter: moves.choose,
    Escape: () => (moves.unpoint(), isolate(null)),
  };
  canvas.onkeydown = (event) => {
    const arrow = ARROWS[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (arrow && event.shiftKey) moves.pan(...arrow.map((along) => -PAN_STEP * along));
    else if (arrow) moves.step(...arrow);
    else if (/^\d$/.test(event.key)) typeDigit(event);
    else if (event.key in keys) keys[event.key]();
    else return;
    event.preventDefault();
  };
  byId("zoom-in").onclick = keys["+"];
  byId("zoom-out").onclick = keys["-"];
  byId("zoom-reset").onclick = keys.Home;
}
