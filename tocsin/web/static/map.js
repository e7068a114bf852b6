// An outline map on a canvas, under markers that are buttons, for the keyboard's sake.

import { steer } from "./gestures.js";
import { describe, gather, link, markerButton } from "./markers.js";
import { bounds, loadCountries, project } from "./outlines.js";

// Scales are in pixels a degree.
const CLOSEST = 1500;
const FINE_FROM = 10;
const LEAST_DEGREES_FITTED = 22;
const MARGIN = 62;
const WORLD = bounds([project(-165, 70), project(178, -52)]);

export class EventMap {
  #countries = [];
  #marks = [];
  #clusters = [];
  #gatheredAt = null;
  #view = { x: 0, y: 0, scale: 1 };
  #steered = false; // Until the user moves the map, it follows the events.
  #frame = null;

  constructor(root) {
    this.root = root;
    this.canvas = root.querySelector("canvas");
    this.markers = root.querySelector(".markers");
    this.popup = root.querySelector(".popup");
    steer(this, this.canvas);
    for (const button of root.querySelectorAll("[data-zoom]")) {
      button.addEventListener("click", () => this.zoom(Number(button.dataset.zoom)));
    }
    root.querySelector("[data-fit]").addEventListener("click", () => {
      this.#steered = false;
      this.#settle();
    });
    root.addEventListener("keydown", ({ key }) => {
      if (key !== "Escape") return;
      this.popup.hidden = true;
      this.canvas.focus();
    });
    new ResizeObserver(() => this.#settle()).observe(root);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#settle());
    loadCountries().then((countries) => {
      this.#countries = countries;
      this.#settle();
    });
  }

  show(marks) {
    if (marks.length && JSON.stringify(marks) === this.shown) return;
    this.shown = JSON.stringify(marks);
    const placed = marks.map((mark) => {
      const [x, y] = project(mark.lon, mark.lat);
      return { ...mark, x, y };
    });
    this.#marks = placed.sort((a, b) => b.count - a.count);
    this.#gatheredAt = null;
    this.#settle();
  }

  pan(dx, dy) {
    const { x, y, scale } = this.#view;
    this.#steer({ x: x - dx / scale, y: y - dy / scale, scale });
  }

  // What lies under the given pixel stays there.
  zoom(factor, px = this.root.clientWidth / 2, py = this.root.clientHeight / 2) {
    const [x, y] = this.#fromPixels(px, py);
    const scale = clamp(this.#view.scale * factor, this.root.clientWidth / 450, CLOSEST);
    const shrink = this.#view.scale / scale;
    this.#steer({ x: x + (this.#view.x - x) * shrink, y: y + (this.#view.y - y) * shrink, scale });
  }

  tap(px, py) {
    const context = this.canvas.getContext("2d");
    context.resetTransform();
    const point = this.#fromPixels(px, py);
    const country = this.#countries.find(({ fine }) => context.isPointInPath(fine, ...point));
    if (!country?.code || !this.popup.hidden) {
      this.popup.hidden = true;
      return;
    }
    const query = new URLSearchParams(location.search);
    query.set("country", country.code);
    query.delete("after");
    this.#open([link(`/?${query}`, `Show only ${country.name}`)], px, py);
  }

  #steer({ x, y, scale }) {
    this.#view = { x: clamp(x, -180, 180), y: clamp(y, -140, 100), scale };
    this.#steered = true;
    this.popup.hidden = true;
    this.#settle();
  }

  #settle() {
    const closest = this.root.clientWidth / LEAST_DEGREES_FITTED;
    if (!this.#steered) this.#view = this.#fitting(this.#marks, closest);
    this.#frame ??= requestAnimationFrame(() => {
      this.#frame = null;
      this.#drawLand();
      this.#placeMarkers();
    });
  }

  #fitting(marks, closest) {
    const { left, right, top, bottom } = marks.length ? bounds(marks.map((m) => [m.x, m.y])) : WORLD;
    const across = Math.max(this.root.clientWidth - 2 * MARGIN, 1) / (right - left);
    const down = Math.max(this.root.clientHeight - 2 * MARGIN, 1) / (bottom - top);
    return { x: (left + right) / 2, y: (top + bottom) / 2, scale: Math.min(across, down, closest) };
  }

  #toPixels(x, y) {
    const { clientWidth, clientHeight } = this.root;
    const view = this.#view;
    return [(x - view.x) * view.scale + clientWidth / 2, (y - view.y) * view.scale + clientHeight / 2];
  }

  #fromPixels(px, py) {
    const [originX, originY] = this.#toPixels(0, 0);
    return [(px - originX) / this.#view.scale, (py - originY) / this.#view.scale];
  }

  #drawLand() {
    const { clientWidth: width, clientHeight: height } = this.root;
    const { scale } = this.#view;
    const style = getComputedStyle(this.root);
    const [[left, top], [right, bottom]] = [this.#fromPixels(0, 0), this.#fromPixels(width, height)];
    const inView = this.#countries.filter(
      ({ box }) => box.right > left && box.left < right && box.bottom > top && box.top < bottom,
    );
    [this.canvas.width, this.canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    const context = this.canvas.getContext("2d");
    context.scale(devicePixelRatio, devicePixelRatio);

    context.save();
    context.transform(scale, 0, 0, scale, ...this.#toPixels(0, 0));
    context.fillStyle = style.getPropertyValue("--land");
    context.strokeStyle = style.getPropertyValue("--border");
    context.lineWidth = 0.7 / scale;
    context.lineJoin = "round";
    for (const country of inView) {
      const outline = scale < FINE_FROM ? country.coarse : country.fine;
      context.fill(outline);
      context.stroke(outline);
    }
    context.restore();

    context.fillStyle = style.getPropertyValue("--muted");
    context.font = `11px ${style.fontFamily}`;
    context.textAlign = "center";
    for (const { name, label } of inView) {
      const room = Math.sqrt(label.area) * scale;
      if (room > Math.max(context.measureText(name).width + 12, 56)) {
        context.fillText(name, ...this.#toPixels(label.x, label.y));
      }
    }
  }

  #placeMarkers() {
    // In steps, so that markers keep their places through a small zoom.
    const scale = Math.SQRT2 ** Math.floor(2 * Math.log2(this.#view.scale));
    if (scale !== this.#gatheredAt) {
      this.#gatheredAt = scale;
      this.#clusters = gather(this.#marks, scale);
      if (this.markers.contains(document.activeElement)) this.canvas.focus({ preventScroll: true });
      this.markers.replaceChildren();
    }
    const { clientWidth, clientHeight } = this.root;
    const placed = this.#clusters.map((cluster) => [cluster, ...this.#toPixels(cluster.x, cluster.y)]);
    for (const [cluster, px, py] of placed) {
      if (px < 0 || py < 0 || px > clientWidth || py > clientHeight) {
        cluster.button?.remove();
        continue;
      }
      if (!cluster.button) {
        cluster.button = markerButton(cluster);
        cluster.button.addEventListener("click", () => this.#choose(cluster));
      }
      cluster.button.style.translate = `${Math.round(px)}px ${Math.round(py)}px`;
      if (!cluster.button.isConnected) this.markers.append(cluster.button);
    }
  }

  // A few events are listed. Many, or bare counts, are zoomed to while that can part them.
  #choose(cluster) {
    const closer = this.#fitting(cluster.marks, Math.min(this.#view.scale * 6, CLOSEST));
    const scattered = cluster.marks.some(({ x, y }) => x !== cluster.x || y !== cluster.y);
    const listable = cluster.marks[0].id && cluster.count <= 6;
    if (!listable && scattered && closer.scale > this.#view.scale) this.#steer(closer);
    else this.#open(describe(cluster), ...this.#toPixels(cluster.x, cluster.y));
  }

  #open(content, px, py) {
    const { popup, root } = this;
    popup.replaceChildren(...content);
    popup.hidden = false;
    const above = py - popup.offsetHeight - 20;
    const left = clamp(px - popup.offsetWidth / 2, 8, root.clientWidth - popup.offsetWidth - 8);
    const top = above > 8 ? above : Math.min(py + 20, root.clientHeight - popup.offsetHeight - 8);
    popup.style.translate = `${Math.round(left)}px ${Math.round(top)}px`;
    popup.querySelector("a")?.focus({ preventScroll: true });
  }
}

function clamp(value, least, most) {
  return Math.max(least, Math.min(value, most));
}
