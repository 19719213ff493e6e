/* global html, svg */
/* exported Timeline */

/** The score over time, above a slider that picks the turn. */
class Timeline {
  slider = html("input", { type: "range", min: 0, max: 0, value: 0, "aria-label": "Turn" });
  #lines = svg("g");
  #needle = svg("path", { class: "needle", d: "M0 0V100" });
  #highest = html("span");
  #lowest = html("span");
  #turns = 1;

  /**
   * @param {Recording[]} recordings
   * @param {(position: number) => void} seek
   */
  constructor(recordings, seek) {
    this.recordings = recordings;
    const attributes = { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img" };
    const chart = svg("svg", { ...attributes, "aria-label": "The score over time" }, this.#lines, this.#needle);
    const scale = html("div", { class: "scale" }, this.#highest, this.#lowest);
    this.element = html("div", { class: "timeline" }, scale, chart, html("span", {}, "Score"), this.slider);
    this.slider.addEventListener("input", () => seek(this.slider.valueAsNumber));
    for (const type of /** @type {const} */ (["pointerdown", "pointermove"])) {
      chart.addEventListener(type, ({ buttons, clientX }) => {
        const { left, width } = chart.getBoundingClientRect();
        if (buttons === 1) seek(Math.round(((clientX - left) / width) * this.#turns));
      });
    }
  }

  /** @param {number} turns The length of the longest game. */
  plot(turns) {
    this.#turns = Math.max(turns, 1);
    this.slider.max = String(turns);
    const scores = this.recordings.flatMap(({ frames }) => frames.map(({ score }) => score));
    const [lowest, highest] = [Math.min(...scores), Math.max(1, ...scores)];
    this.#lowest.textContent = String(lowest);
    this.#highest.textContent = String(highest);
    /** @type {(position: number, score: number) => string} */
    const point = (position, score) =>
      `${(100 * position) / this.#turns} ${(100 * (highest - score)) / (highest - lowest)}`;
    const lines = this.recordings.map(({ frames, turns: last }, index) => {
      const d = `M${frames.map(({ score }, position) => point(position, score)).join("L")}`;
      const area = svg("path", { class: "area", d: `${d}L${point(last, 0)}z` });
      return svg("g", { class: `series-${index}` }, area, svg("path", { class: "line", d }));
    });
    this.#lines.replaceChildren(...lines);
  }

  /** @param {number} position */
  show(position) {
    this.slider.valueAsNumber = position;
    this.#needle.setAttribute("transform", `translate(${(100 * position) / this.#turns})`);
  }
}
