/* global html, svg, count */
/* exported Timeline */

/** A chart with a value for each position. A drag on it picks the turn. */
class Chart {
  #lines = svg("g");
  #needle = svg("path", { class: "needle", d: "M0 0V100" });
  #scale = html("div", { class: "scale" });
  #turns = 1;
  #range = [0, 1];

  /**
   * @param {string} name
   * @param {(position: number) => void} seek
   */
  constructor(name, seek) {
    const attributes = { class: `${name.toLowerCase()}-chart`, viewBox: "0 0 100 100", preserveAspectRatio: "none" };
    const chart = svg("svg", { ...attributes, role: "img", "aria-label": `${name} over time` }, this.#lines, this.#needle);
    this.elements = [html("span", {}, name), this.#scale, chart];
    chart.addEventListener("pointerdown", ({ pointerId }) => chart.setPointerCapture(pointerId));
    for (const type of /** @type {const} */ (["pointerdown", "pointermove"])) {
      chart.addEventListener(type, ({ buttons, clientX }) => {
        const { left, width } = chart.getBoundingClientRect();
        if (buttons === 1) seek(Math.round(((clientX - left) / width) * this.#turns));
      });
    }
  }

  /**
   * @param {number} turns
   * @param {number[][]} series The values of each player's line, by position.
   */
  plot(turns, series) {
    this.#turns = Math.max(turns, 1);
    this.#range = [Math.min(0, ...series.flat()), Math.max(0, ...series.flat())];
    this.#scale.replaceChildren(...[this.#range[1], this.#range[0]].map((value) => html("span", {}, String(value))));
    const lines = series.map((values, index) => {
      const d = `M${values.map((value, position) => this.#point(position, value)).join("L")}`;
      const area = svg("path", { class: "area", d: `${d}L${this.#point(values.length - 1, 0)}z` });
      return svg("g", { class: `series-${index}` }, area, svg("path", { class: "line", d }));
    });
    this.#lines.replaceChildren(...lines);
  }

  /**
   * Adds a dot on the line of zero.
   * @param {number} position
   * @param {string} title
   */
  mark(position, title) {
    this.#lines.append(svg("path", { class: "dot", d: `M${this.#point(position, 0)}h0` }, svg("title", {}, title)));
  }

  /** @param {number} position */
  show(position) {
    this.#needle.setAttribute("transform", `translate(${(100 * position) / this.#turns})`);
  }

  /** @type {(position: number, value: number) => string} */
  #point = (position, value) => {
    const [lowest, highest] = this.#range;
    return `${(100 * position) / this.#turns} ${100 - (100 * (value - lowest)) / (highest - lowest || 1)}`;
  };
}

/**
 * The positions at which the player who was last behind goes ahead.
 * @param {number[]} gaps
 */
function leadChanges(gaps) {
  const leads = gaps.flatMap((gap, position) => (gap ? [{ position, leader: Math.sign(gap) }] : []));
  return leads.filter(({ leader }, index) => leader === -leads[index - 1]?.leader).map(({ position }) => position);
}

/** The score over time, and the gap if there are two games, above a slider that picks the turn. */
class Timeline {
  slider = html("input", { type: "range", min: 0, max: 0, value: 0, "aria-label": "Turn" });
  #lead = html("p", { class: "lead" });
  /** @type {number[]} The first player's score less the second's, by position. */
  #gaps = [];
  /** @type {number[]} */
  #changes = [];

  /**
   * @param {Recording[]} recordings
   * @param {(position: number) => void} seek
   */
  constructor(recordings, seek) {
    this.recordings = recordings;
    this.charts = (recordings.length > 1 ? ["Score", "Gap"] : ["Score"]).map((name) => new Chart(name, seek));
    const charts = this.charts.flatMap(({ elements }) => elements);
    this.element = html("div", { class: "timeline" }, ...charts, this.slider, this.#lead);
    this.slider.addEventListener("input", () => seek(this.slider.valueAsNumber));
  }

  /** @param {number} turns The length of the longest game. */
  plot(turns) {
    this.slider.max = String(turns);
    const [scoreChart, gapChart] = this.charts;
    const scores = this.recordings.map(({ frames }) => frames.map(({ score }) => score));
    scoreChart.plot(turns, scores);
    if (!gapChart) return;
    this.#gaps = Array.from({ length: turns + 1 }, (_, position) => {
      const [first, second] = scores.map((own) => own[Math.min(position, own.length - 1)]);
      return first - second;
    });
    // Each side of zero has the colour of the player who leads there.
    gapChart.plot(turns, [Math.max, Math.min].map((side) => this.#gaps.map((gap) => side(gap, 0))));
    this.#changes = leadChanges(this.#gaps);
    for (const turn of this.#changes) gapChart.mark(turn, `${this.#leader(turn)} takes the lead on turn ${turn}`);
  }

  /** @param {number} position */
  show(position) {
    this.slider.valueAsNumber = position;
    this.charts.forEach((chart) => chart.show(position));
    if (this.#gaps.length === 0) return;
    const gap = Math.abs(this.#gaps[position]);
    const now = gap ? `${this.#leader(position)} leads by ${gap}` : "Level";
    const last = this.#changes.at(-1);
    const changes = last ? `changes ${count(this.#changes.length, "time")} (●), last on turn ${last}` : "never changes";
    this.#lead.replaceChildren(html("b", {}, now), `. The lead ${changes}.`);
  }

  /** @param {number} position */
  #leader(position) {
    return this.recordings[this.#gaps[position] > 0 ? 0 : 1].heading.bot;
  }
}
