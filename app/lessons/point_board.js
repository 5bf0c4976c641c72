// The playground's picture. Python sends the points and the boundaries; this sends back each edit.
// Labels are only ever set as text content, never as markup.

const SVG = "http://www.w3.org/2000/svg";
const WIDTH = 640;
const HEIGHT = 440;
const PLOT = { left: 52, right: WIDTH - 6, top: 6, bottom: HEIGHT - 48 };
const DRAG_PIXELS = 4; // a pointer that moves less has clicked
const DASHES = ["", "9 5", "3 4", "12 4 3 4", "1 5"];
const SHAPES = [
  "M-7 0a7 7 0 1 0 14 0a7 7 0 1 0-14 0",
  "M0-8L8 6H-8Z",
  "M-6-6H6V6H-6Z",
  "M0-8L8 0L0 8L-8 0Z",
  "M-3-8H3V-3H8V3H3V8H-3V3H-8V-3H-3Z",
  "M0 8L8-6H-8Z",
];
const boards = new WeakMap();

function add(parent, tag, attributes = {}, text = "") {
  const element = parent.appendChild(document.createElementNS(SVG, tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return element;
}

function ticks(low, high) {
  const power = 10 ** Math.floor(Math.log10((high - low) / 6));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((size) => (high - low) / size <= 7);
  const first = Math.ceil(low / step);
  const count = Math.floor(high / step) - first + 1;
  return Array.from({ length: count }, (_, i) => Number(((first + i) * step).toPrecision(12)));
}

class Board {
  constructor(parent, serial) {
    this.serial = serial; // of the last edit that was sent
    this.drag = null;
    this.svg = add(parent, "svg", {
      viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
      role: "img",
      "aria-label": "The points and the models' boundaries. The table below edits the same points.",
      style: "width: 100%; max-height: 62vh; font-size: 16px; fill: var(--st-text-color); user-select: none",
    });
    this.backdrop = add(this.svg, "g");
    const frame = { x: PLOT.left, y: PLOT.top, width: PLOT.right - PLOT.left, height: PLOT.bottom - PLOT.top };
    const look = { fill: "transparent", stroke: "var(--st-border-color)", cursor: "crosshair" };
    add(this.svg, "rect", { ...frame, ...look, class: "plot" });
    this.dots = add(this.svg, "g", { cursor: "grab", stroke: "var(--st-background-color)" });
    this.legend = parent.appendChild(document.createElement("div"));
    this.legend.style.cssText = "display: flex; flex-wrap: wrap; gap: 0 1.2em; font-size: 16px";
    this.svg.onpointerdown = (event) => this.press(event);
    this.svg.onpointermove = (event) => this.move(event);
    this.svg.onpointerup = (event) => this.release(event);
    this.svg.onpointercancel = () => this.cancel();
    // A finger on a point drags it; elsewhere it scrolls the page.
    this.dots.addEventListener("touchstart", (event) => event.preventDefault(), { passive: false });
  }

  show(data, send) {
    this.data = data;
    this.send = send;
    // An answer to an earlier edit must not undo a later one.
    if (!this.rows || (data.seen >= this.serial && !this.drag)) this.rows = data.rows;
    this.drawBackdrop();
    this.drawDots();
    this.drawLegend();
    this.sendDraft();
  }

  toPixels(x, y) {
    const [[left, bottom], [right, top]] = this.data.window;
    return [
      PLOT.left + ((x - left) / (right - left)) * (PLOT.right - PLOT.left),
      PLOT.bottom - ((y - bottom) / (top - bottom)) * (PLOT.bottom - PLOT.top),
    ];
  }

  toValues(event) {
    const [[left, bottom], [right, top]] = this.data.window;
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(this.svg.getScreenCTM().inverse());
    const between = (low, high, share) =>
      Number((low + (high - low) * Math.min(Math.max(share, 0), 1)).toFixed(this.data.digits));
    return [
      between(left, right, (at.x - PLOT.left) / (PLOT.right - PLOT.left)),
      between(bottom, top, (PLOT.bottom - at.y) / (PLOT.bottom - PLOT.top)),
    ];
  }

  look(label) {
    const place = Math.max(this.data.classes.findIndex(([name]) => name === label), 0);
    return { d: SHAPES[place % SHAPES.length], fill: this.data.classes[place][1] };
  }

  drawBackdrop() {
    const layer = this.backdrop;
    layer.replaceChildren();
    const shading = add(layer, "g", { opacity: 0.2, "shape-rendering": "crispEdges" });
    for (const [x, x2, y, y2, label] of this.data.regions) {
      const [left, top] = this.toPixels(x, y2);
      const [right, bottom] = this.toPixels(x2, y);
      const { fill } = this.look(label);
      add(shading, "rect", { x: left, y: top, width: right - left, height: bottom - top, fill });
    }
    this.data.outlines.forEach(({ points }, place) => {
      const steps = points.map(([x, y, piece], i) => (piece === points[i - 1]?.[2] ? "L" : "M") + this.toPixels(x, y));
      add(layer, "path", { ...this.stroke(place), class: "boundary", d: steps.join("") });
    });
    this.drawAxes();
  }

  stroke(place) {
    const { colour } = this.data.outlines[place];
    const dashes = DASHES[place % DASHES.length];
    return { fill: "none", stroke: colour, "stroke-width": 3, "stroke-dasharray": dashes };
  }

  drawAxes() {
    const [[left, bottom], [right, top]] = this.data.window;
    const write = (x, y, anchor, text) => add(this.backdrop, "text", { x, y, "text-anchor": anchor }, text);
    for (const x of ticks(left, right)) write(this.toPixels(x, bottom)[0], PLOT.bottom + 20, "middle", x);
    for (const y of ticks(bottom, top)) write(PLOT.left - 6, this.toPixels(left, y)[1] + 5, "end", y);
    write((PLOT.left + PLOT.right) / 2, HEIGHT - 6, "middle", "x1");
    write(0, 0, "middle", "x2").setAttribute("transform", `translate(12 ${PLOT.bottom / 2}) rotate(-90)`);
  }

  drawDots() {
    // Dots are reused, since a touch ends if its target leaves the page.
    while (this.dots.children.length > this.rows.length) this.dots.lastChild.remove();
    this.rows.forEach(([x, y, label], index) => {
      const dot = this.dots.children[index] ?? add(this.dots, "path", { class: "point", "data-index": index });
      const look = { ...this.look(label), transform: `translate(${this.toPixels(x, y)})` };
      for (const [name, value] of Object.entries(look)) dot.setAttribute(name, value);
      dot.replaceChildren();
      add(dot, "title", {}, `${label} (${x}, ${y})`);
    });
  }

  drawLegend() {
    const entry = (text, attributes) => {
      const item = this.legend.appendChild(document.createElement("span"));
      add(add(item, "svg", { viewBox: "-16 -9 32 18", width: 32, height: 18 }), "path", attributes);
      item.append(` ${text}`);
    };
    this.legend.replaceChildren();
    for (const [label] of this.data.classes) entry(label, this.look(label));
    this.data.outlines.forEach(({ name }, place) => entry(name, { ...this.stroke(place), d: "M-16 0H16" }));
  }

  press(event) {
    const onPoint = event.target.classList.contains("point");
    if (event.button !== 0 || !(onPoint || event.target.classList.contains("plot"))) return;
    const index = onPoint ? Number(event.target.dataset.index) : null;
    this.drag = { index, x: event.clientX, y: event.clientY, moved: false, unsent: false };
    this.svg.setPointerCapture(event.pointerId);
  }

  move(event) {
    const drag = this.drag;
    if (!drag) return;
    drag.moved ||= Math.hypot(event.clientX - drag.x, event.clientY - drag.y) > DRAG_PIXELS;
    if (!drag.moved || drag.index === null) return;
    this.rows = this.rows.with(drag.index, [...this.toValues(event), this.rows[drag.index][2]]);
    drag.unsent = true;
    this.drawDots();
    this.sendDraft();
  }

  // One draft at a time, so that a slow server is never buried.
  sendDraft() {
    if (!this.drag?.unsent || this.data.seen < this.serial) return;
    this.drag.unsent = false;
    this.sendRows(false);
  }

  release(event) {
    const drag = this.drag;
    if (!drag || drag.moved) return this.cancel();
    this.drag = null;
    if (drag.index !== null) this.rows = this.rows.toSpliced(drag.index, 1);
    else this.rows = [...this.rows, [...this.toValues(event), this.data.label]];
    this.drawDots();
    this.sendRows(true);
  }

  // A point stays where it was last dragged to.
  cancel() {
    const drag = this.drag;
    this.drag = null;
    if (drag?.moved && drag.index !== null) this.sendRows(true);
  }

  sendRows(done) {
    this.serial += 1;
    this.send("edit", { serial: this.serial, rows: this.rows, done });
  }
}

export default function ({ parentElement, data, setStateValue }) {
  if (!boards.has(parentElement)) boards.set(parentElement, new Board(parentElement, data.seen));
  boards.get(parentElement).show(data, setStateValue);
}
