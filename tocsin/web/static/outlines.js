// The countries' outlines, from TopoJSON to paths in the map's units.

const COARSE_STEP = 0.35;

// Mercator, in degrees of longitude, with y growing southwards as on a screen.
export function project(lon, lat) {
  const phi = (Math.max(-84, Math.min(lat, 84)) * Math.PI) / 180;
  return [lon, (-Math.asinh(Math.tan(phi)) * 180) / Math.PI];
}

export function bounds(points) {
  const box = { left: Infinity, right: -Infinity, top: Infinity, bottom: -Infinity };
  for (const [x, y] of points) {
    [box.left, box.right] = [Math.min(box.left, x), Math.max(box.right, x)];
    [box.top, box.bottom] = [Math.min(box.top, y), Math.max(box.bottom, y)];
  }
  return box;
}

// Each country has its ISO number, a fine and a coarse path, a box, and a place for its name.
export async function loadCountries() {
  const world = await (await fetch(`${location.origin}/static/countries-50m.json`)).json();
  const fine = world.arcs.map((arc) => decode(arc, world.transform));
  const coarse = fine.map(thin);
  return world.objects.countries.geometries
    .filter(({ properties }) => properties.name !== "Antarctica")
    .map(({ id, properties, type, arcs }) => {
      const rings = type === "Polygon" ? arcs : arcs.flat();
      const outlines = rings.map((ring) => join(ring, fine));
      return {
        name: properties.name,
        code: id ?? (properties.name === "Kosovo" ? "XK" : null),
        fine: path(outlines),
        coarse: path(rings.map((ring) => join(ring, coarse))),
        box: bounds(outlines.flat()),
        label: outlines.map(centroid).reduce((a, b) => (b.area > a.area ? b : a)),
      };
    });
}

function decode(arc, { scale, translate }) {
  let [x, y] = [0, 0];
  return arc.map(([dx, dy]) => {
    [x, y] = [x + dx, y + dy];
    return project(x * scale[0] + translate[0], y * scale[1] + translate[1]);
  });
}

// Arcs keep their ends, so neighbours still share a border.
function thin(arc) {
  const kept = [arc[0]];
  for (const [x, y] of arc.slice(1, -1)) {
    const [lastX, lastY] = kept.at(-1);
    if (Math.hypot(x - lastX, y - lastY) >= COARSE_STEP) kept.push([x, y]);
  }
  return [...kept, arc.at(-1)];
}

// A ring that crosses the date line runs on past 180°, rather than back across the world.
function join(ring, arcs) {
  const points = ring.flatMap((index) => (index < 0 ? [...arcs[~index]].reverse() : arcs[index]));
  const crosses = points.some(([x], i) => i > 0 && Math.abs(x - points[i - 1][0]) > 180);
  return crosses ? points.map(([x, y]) => [x < 0 ? x + 360 : x, y]) : points;
}

function path(rings) {
  const shape = new Path2D();
  for (const [first, ...rest] of rings) {
    shape.moveTo(...first);
    for (const [x, y] of rest) shape.lineTo(x, y);
  }
  return shape;
}

function centroid(ring) {
  let [area, x, y] = [0, 0, 0];
  ring.forEach(([x1, y1], i) => {
    const [x2, y2] = ring[(i + 1) % ring.length];
    const cross = x1 * y2 - x2 * y1;
    [area, x, y] = [area + cross / 2, x + (x1 + x2) * cross, y + (y1 + y2) * cross];
  });
  return { x: x / (6 * area), y: y / (6 * area), area: Math.abs(area) };
}
