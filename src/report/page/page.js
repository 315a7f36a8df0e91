"use strict";

// The live maps. live_map.cpp writes their data and describes its packing.

const margin = { left: 72, right: 14, top: 8, bottom: 46 };
const wordLength = 5;
const powers = 36;
const lowestPower = -24;

function unpack(text, start, length) {
  let value = 0;
  for (let at = start; at < start + length; ++at) {
    const code = text.charCodeAt(at);
    value = 85 * value + (code > 60 ? code - 41 : code - 40);
  }
  return value;
}

class Records {
  constructor(map, text) {
    this.map = map;
    this.text = text;
    this.length = map.valueLength + wordLength * map.idWords;
    this.count = text.length / this.length;
  }

  packed(index) {
    return unpack(this.text, index * this.length, this.map.valueLength);
  }

  // Undefined where the map has no task.
  kind(index) {
    return this.map.classes[this.packed(index) % (this.map.classes.length + 1)];
  }

  number(index) {
    const code = Math.floor(this.packed(index) / (this.map.classes.length + 1));
    if (code < 2) return code === 0 ? NaN : 0;
    const unit = 10 ** (this.map.digits - 1);
    const sign = code % 2 === 0 ? 1 : -1;
    const size = Math.floor(code / 2) - 1;
    return sign * (1 + Math.floor(size / powers) / unit) * 10 ** (lowestPower + (size % powers));
  }

  task(index) {
    if (index in this.map.longIds) return this.map.longIds[index];
    let id = "";
    for (let word = 0; word < this.map.idWords; ++word) {
      const start = index * this.length + this.map.valueLength + wordLength * word;
      id += unpack(this.text, start, wordLength).toString(16).padStart(8, "0");
    }
    return id;
  }
}

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const rounded = (value, digits) => String(Number(value.toPrecision(digits)));
const channels = (colour) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));

class Axis {
  // `from` and `to` are pixels.
  constructor(input, from, to, isGrid) {
    Object.assign(this, input, { from, to });
    const places = this.values.map((value) => this.place(value));
    if (isGrid) {
      const last = places.length - 1;
      this.borders = places.slice(1).map((place, index) => (place + places[index]) / 2);
      this.low = last > 0 ? 2 * places[0] - this.borders[0] : places[0] - 0.5;
      this.high = last > 0 ? 2 * places[last] - this.borders[last - 1] : places[0] + 0.5;
    } else {
      const low = places.reduce((a, b) => Math.min(a, b));
      const high = places.reduce((a, b) => Math.max(a, b));
      const room = 0.03 * (high - low) || 0.5;
      [this.low, this.high] = [low - room, high + room];
    }
  }

  place(value) {
    return this.log ? Math.log10(value) : value;
  }

  pixel(value) {
    return this.from + ((this.place(value) - this.low) / (this.high - this.low)) * (this.to - this.from);
  }

  // The grid's level at this share of the way along.
  level(share) {
    const place = this.low + share * (this.high - this.low);
    const index = this.borders.findIndex((border) => border > place);
    return index < 0 ? this.borders.length : index;
  }

  ticks() {
    if (this.borders && this.values.length <= 7) return this.values;
    const [low, high] = this.log ? [10 ** this.low, 10 ** this.high] : [this.low, this.high];
    const ticks = [];
    if (this.log && high > 5 * low) {
      const stride = Math.ceil((this.high - this.low) / 8);
      for (let power = Math.floor(this.low); power <= this.high; power += stride) {
        for (const digit of high > 300 * low ? [1] : [1, 2, 5]) ticks.push(digit * 10 ** power);
      }
    } else {
      const power = 10 ** Math.floor(Math.log10((high - low) / 7));
      const step = power * [1, 2, 5, 10].find((factor) => factor * power >= (high - low) / 7);
      for (let count = 0; count < 9; ++count) ticks.push((Math.ceil(low / step) + count) * step);
    }
    return ticks.filter((tick) => tick >= low && tick <= high);
  }
}

class LiveMap {
  constructor(figure) {
    this.map = JSON.parse(figure.querySelector(".layout").textContent);
    this.records = new Records(this.map, figure.querySelector(".records").textContent);
    this.width = this.map.size + margin.left + margin.right;
    this.height = 0.85 * this.map.size + margin.top + margin.bottom;
    // At twice the size on the page, so that it stays sharp in print and on dense screens.
    this.canvas = element("canvas", { width: 2 * this.width, height: 2 * this.height });
    this.canvas.style.width = `${this.width}px`;
    this.legend = element("div", { className: "legend note" });
    const pinned = element("div", { className: "pinned" });

    const controls = element("div", { className: "note" });
    const names = this.map.inputs.map((input) => input.label);
    this.colouring = this.choice(controls, "colour", [this.map.labelName, this.map.numberName], 0);
    if (!this.map.isGrid) {
      this.across = this.choice(controls, "across", names, 0);
      this.up = this.choice(controls, "up", names, 1);
    }
    figure.prepend(controls, this.legend, this.canvas, pinned);
    this.canvas.addEventListener("pointermove", (event) => showTip(event, this.describe(event)));
    this.canvas.addEventListener("pointerleave", (event) => showTip(event, []));
    this.canvas.addEventListener("click", (event) => (pinned.textContent = this.describe(event).join(", ")));
    this.draw();
  }

  choice(parent, label, options, chosen) {
    const select = element("select", {}, ...options.map((option) => element("option", {}, option)));
    select.selectedIndex = chosen;
    select.addEventListener("change", () => this.draw());
    parent.append(element("label", {}, label, select));
    return select;
  }

  // Fills the legend, and gives a function from a record to its red, green and blue.
  paint() {
    const swatch = (background, className = "") => {
      const node = element("i", { className });
      node.style.background = background;
      return node;
    };
    const white = [255, 255, 255];
    if (this.colouring.selectedIndex === 0) {
      const present = this.map.classes.filter((kind) => kind.count > 0);
      this.legend.replaceChildren(...present.map((kind) => element("span", {}, swatch(kind.colour), kind.name)));
      for (const kind of present) kind.channels = channels(kind.colour);
      return (index) => this.records.kind(index)?.channels ?? white;
    }
    const [low, high] = this.map.numberRange;
    const bar = swatch(`linear-gradient(to right, ${this.map.scale.join(", ")})`, "scale");
    this.legend.replaceChildren(element("span", {}, `\u2264 ${rounded(low, 2)}`, bar, `\u2265 ${rounded(high, 2)}`));
    const stops = this.map.scale.map(channels);
    return (index) => {
      const number = this.records.number(index);
      if (Number.isNaN(number)) return white;
      const place = Math.min(Math.max((number - low) / (high - low) || 0, 0), 0.9999) * (stops.length - 1);
      const [below, above] = stops.slice(Math.floor(place));
      return below.map((value, channel) => value + (place % 1) * (above[channel] - value));
    };
  }

  draw() {
    const { inputs, isGrid } = this.map;
    this.x = new Axis(inputs[this.across?.selectedIndex ?? 0], margin.left, this.width - margin.right, isGrid);
    this.y = new Axis(inputs[this.up?.selectedIndex ?? 1], this.height - margin.bottom, margin.top, isGrid);
    const context = this.canvas.getContext("2d");
    context.setTransform(2, 0, 0, 2, 0, 0);
    context.clearRect(0, 0, this.width, this.height);
    if (isGrid) {
      this.drawCells(context, this.paint());
    } else {
      this.drawDots(context, this.paint());
    }
    this.drawAxes(context);
  }

  drawCells(context, colourOf) {
    const image = context.createImageData(2 * (this.x.to - this.x.from), 2 * (this.y.from - this.y.to));
    const columns = Array.from({ length: image.width }, (_, pixel) => this.x.level((pixel + 0.5) / image.width));
    image.data.fill(255);
    for (let line = 0; line < image.height; ++line) {
      const first = this.y.level(1 - (line + 0.5) / image.height) * this.x.values.length;
      columns.forEach((column, pixel) => image.data.set(colourOf(first + column), 4 * (line * image.width + pixel)));
    }
    context.putImageData(image, 2 * this.x.from, 2 * this.y.to);
  }

  drawDots(context, colourOf) {
    const radius = Math.min(Math.max((0.25 * this.map.size) / Math.sqrt(this.records.count), 1.2), 5);
    for (let index = 0; index < this.records.count; ++index) {
      context.fillStyle = `rgb(${colourOf(index).join(",")})`;
      context.beginPath();
      context.arc(this.x.pixel(this.x.values[index]), this.y.pixel(this.y.values[index]), radius, 0, 2 * Math.PI);
      context.fill();
    }
  }

  drawAxes(context) {
    const { x, y } = this;
    Object.assign(context, { fillStyle: "#000", font: "13px sans-serif", textAlign: "right", textBaseline: "middle" });
    context.strokeRect(x.from, y.to, x.to - x.from, y.from - y.to);
    for (const tick of y.ticks()) {
      context.fillRect(x.from - 4, y.pixel(tick) - 0.5, 4, 1);
      context.fillText(rounded(tick, 6), x.from - 7, y.pixel(tick));
    }
    context.textAlign = "center";
    for (const tick of x.ticks()) {
      context.fillRect(x.pixel(tick) - 0.5, y.from, 1, 4);
      context.fillText(rounded(tick, 6), x.pixel(tick), y.from + 15);
    }
    context.fillText(x.label, (x.from + x.to) / 2, y.from + 35);
    context.rotate(-Math.PI / 2);
    context.fillText(y.label, -(y.from + y.to) / 2, 12);
  }

  // The record under a pixel and its place in each input's values, or undefined.
  find(left, top) {
    const { x, y } = this;
    if (left < x.from || left > x.to || top < y.to || top > y.from) return undefined;
    if (this.map.isGrid) {
      const column = x.level((left - x.from) / (x.to - x.from));
      const line = y.level((top - y.from) / (y.to - y.from));
      const index = line * x.values.length + column;
      return { index, places: this.map.inputs.map((_, input) => [column, line][input] ?? index) };
    }
    let nearest;
    let least = 12;
    for (let index = 0; index < this.records.count; ++index) {
      const distance = Math.hypot(x.pixel(x.values[index]) - left, y.pixel(y.values[index]) - top);
      if (distance < least) [nearest, least] = [{ index, places: this.map.inputs.map(() => index) }, distance];
    }
    return nearest;
  }

  describe(event) {
    const box = this.canvas.getBoundingClientRect();
    const scale = this.width / box.width;
    const found = this.find((event.clientX - box.left) * scale, (event.clientY - box.top) * scale);
    const kind = found && this.records.kind(found.index);
    if (!kind) return [];
    const number = this.records.number(found.index);
    const task = this.records.task(found.index);
    return [
      ...this.map.inputs.map((input, index) => `${input.label} = ${input.values[found.places[index]]}`),
      ...this.map.shared,
      `${this.map.labelName}: ${kind.name}`,
      ...(Number.isNaN(number) ? [] : [`${this.map.numberName}: ${rounded(number, this.map.digits)}`]),
      this.map.hasInferred && /^0+$/.test(task) ? "inferred, not computed" : `task: ${task}`,
    ];
  }
}

function showTip(event, lines) {
  const tip = document.getElementById("tip");
  tip.textContent = lines.join("\n");
  tip.hidden = lines.length === 0;
  tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20)}px`;
  tip.style.top = `${Math.min(event.clientY + 14, innerHeight - tip.offsetHeight - 4)}px`;
}

for (const figure of document.querySelectorAll("figure.map")) new LiveMap(figure);
