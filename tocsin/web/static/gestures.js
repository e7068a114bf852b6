// Turns dragging, pinching, the wheel and the keys into a map's `pan`, `zoom` and `tap`.

const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const ZOOM_KEYS = { "+": 2, "=": 2, "-": 0.5 };
const KEY_STEP = 80;
const TAP_SLACK = 5;

export function steer(map, canvas) {
  const pointers = new Map();
  let travelled = 0;

  const position = ({ clientX, clientY }) => {
    const { left, top } = canvas.getBoundingClientRect();
    return [clientX - left, clientY - top];
  };

  // The middle of the fingers, and how far apart they are.
  const grip = () => {
    const [[x1, y1], [x2, y2] = [x1, y1]] = pointers.values();
    return { x: (x1 + x2) / 2, y: (y1 + y2) / 2, spread: Math.hypot(x2 - x1, y2 - y1) };
  };

  canvas.addEventListener("pointerdown", (event) => {
    if (!pointers.size) travelled = 0;
    pointers.set(event.pointerId, position(event));
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!pointers.has(event.pointerId)) return;
    const before = grip();
    pointers.set(event.pointerId, position(event));
    const after = grip();
    travelled += Math.hypot(after.x - before.x, after.y - before.y);
    map.pan(after.x - before.x, after.y - before.y);
    if (before.spread && after.spread) map.zoom(after.spread / before.spread, after.x, after.y);
  });
  for (const ending of ["pointerup", "pointercancel"]) {
    canvas.addEventListener(ending, ({ pointerId }) => pointers.delete(pointerId));
  }
  canvas.addEventListener("click", (event) => {
    if (travelled < TAP_SLACK) map.tap(...position(event));
  });
  canvas.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in ARROWS) map.pan(...ARROWS[event.key].map((step) => step * KEY_STEP));
    else if (event.key in ZOOM_KEYS) map.zoom(ZOOM_KEYS[event.key]);
    else return;
    event.preventDefault();
  });
  // On the parent, so that the wheel also works over a marker.
  canvas.parentElement.addEventListener("wheel", (event) => {
    if (event.target.closest(".popup")) return;
    event.preventDefault();
    map.zoom(2 ** (-event.deltaY / 300), ...position(event));
  }, { passive: false });
}
