// Gathers marks that would overlap, and makes the elements that show them.
// A mark is one event, with an `id`, or else a count of the events at a place.

const GAP = 38; // pixels

// The largest go first and stay where they are, so no two markers overlap.
export function gather(marks, scale) {
  const reach = GAP / scale;
  const cells = new Map();
  const clusters = [];
  for (const mark of marks) {
    const [column, row] = [Math.floor(mark.x / reach), Math.floor(mark.y / reach)];
    const around = [-1, 0, 1].flatMap((i) => [-1, 0, 1].map((j) => (column + i) * 1e6 + row + j));
    let cluster = around
      .flatMap((cell) => cells.get(cell) ?? [])
      .find(({ x, y }) => Math.hypot(x - mark.x, y - mark.y) < reach);
    if (!cluster) {
      cluster = { x: mark.x, y: mark.y, count: 0, marks: [] };
      cells.set(around[4], [...(cells.get(around[4]) ?? []), cluster]);
      clusters.push(cluster);
    }
    cluster.count += mark.count;
    cluster.marks.push(mark);
  }
  return clusters;
}

const compact = new Intl.NumberFormat("en", { notation: "compact" });

export function markerButton({ count, marks }) {
  const hues = new Set(marks.map(({ hue }) => hue));
  const hue = (hues.size === 1 && marks[0].hue) || "mixed";
  const button = element("button", count > 1 ? compact.format(count) : "");
  button.className = `marker ${hue} digits-${Math.min(count > 1 ? String(count).length : 0, 3)}`;
  if (hues.size > 1) {
    button.classList.add("shared");
    button.style.setProperty("--shares", shares(marks));
  }
  button.title = (count === 1 && marks[0].label) || counted(count);
  button.ariaLabel = button.title;
  return button;
}

// The stops of a ring in which each family of types has its share.
function shares(marks) {
  const hues = marks.map(({ hue }) => hue).sort();
  const end = (hue) => (100 * (hues.lastIndexOf(hue) + 1)) / hues.length;
  return [...new Set(hues)].map((hue) => `var(--${hue}) 0 ${end(hue)}%`).join();
}

export function describe({ count, marks }) {
  if (!marks[0].id) {
    return [element("p", `${counted(count)} here. Narrow the filter to see each on the map.`)];
  }
  return marks.map(({ id, label, date, hue }) => {
    const entry = link(`/events/${encodeURIComponent(id)}`, "");
    const name = Object.assign(element("span", label), { className: `type ${hue}` });
    entry.append(name, element("small", date));
    return entry;
  });
}

export function link(href, text) {
  return Object.assign(element("a", text), { href });
}

function element(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

function counted(count) {
  return count === 1 ? "1 event" : `${count.toLocaleString("en")} events`;
}
