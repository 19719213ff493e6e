/* global html, svg, button, count, figure */
/* exported Timeline */

/** The score chart marks this many of each player's turns that cut off the most land. */
const MOST_CUTS = 3;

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
   * @param {HTMLElement} label
   */
  constructor(name, seek, label = html("span", {}, name)) {
    const attributes = { class: `${name.toLowerCase()}-chart`, viewBox: "0 0 100 100", preserveAspectRatio: "none" };
    const chart = svg("svg", { ...attributes, role: "img", "aria-label": `${name} over time` }, this.#lines, this.#needle);
    this.element = html("div", { class: "chart-row" }, label, this.#scale, chart);
    // A press on a dot is not captured, so that a slight movement does not leave the dot's turn.
    chart.addEventListener("pointerdown", ({ pointerId, target }) => {
      if (!(target instanceof SVGElement && target.dataset.position)) chart.setPointerCapture(pointerId);
    });
    for (const type of /** @type {const} */ (["pointerdown", "pointermove"])) {
      chart.addEventListener(type, ({ buttons, clientX, target }) => {
        const { left, width } = chart.getBoundingClientRect();
        const dot = target instanceof SVGElement ? target.dataset.position : undefined;
        if (buttons === 1) seek(dot ? Number(dot) : Math.round(((clientX - left) / width) * this.#turns));
      });
    }
  }

  /**
   * @param {number} turns
   * @param {number[][]} series The values of each player's line, by position. The line skips any holes.
   * @param {number[]} baseline Values that the scale takes in too.
   */
  plot(turns, series, baseline = [0]) {
    this.#turns = Math.max(turns, 1);
    const all = [...baseline, ...series.flat()];
    this.#range = [Math.min, Math.max].map((pick) => all.reduce((one, other) => pick(one, other)));
    this.#scale.replaceChildren(...[this.#range[1], this.#range[0]].map((value) => html("span", {}, figure(value, 3))));
    const lines = series.map((values, index) => {
      if (values.length === 0) return svg("g");
      // The last step of no length makes a lone point show.
      const d = `M${values.flatMap((value, position) => [this.#point(position, value)]).join("L")}h0`;
      const area = svg("path", { class: "area", d: `${d}L${this.#point(values.length - 1, 0)}z` });
      return svg("g", { class: `series-${index}` }, area, svg("path", { class: "line", d }));
    });
    this.#lines.replaceChildren(...lines);
  }

  /**
   * Adds a dot, in a player's colour if `series` is given.
   * @param {number} position
   * @param {number} value
   * @param {string} title
   */
  mark(position, value, title, series = "") {
    const attributes = { class: "dot", d: `M${this.#point(position, value)}h0`, "data-position": position };
    this.#lines.append(svg("g", { class: series }, svg("path", attributes, svg("title", {}, title))));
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

/**
 * The position from which one player stays ahead to the end, or 0 if they end level.
 * @param {number[]} gaps
 */
function decisiveTurn(gaps) {
  const winner = Math.sign(gaps[gaps.length - 1]);
  return winner === 0 ? 0 : gaps.map(Math.sign).findLastIndex((leader) => leader !== winner) + 1;
}

/** Charts of the score, of the gap if there are two games, and of one metric, above a slider that picks the turn. */
class Timeline {
  slider = html("input", { type: "range", min: 0, max: 0, value: 0, "aria-label": "Turn" });
  #metric = html("select", { "aria-label": "Metric" });
  #lead = html("p", { class: "lead" });
  #cuts = html("p", { class: "cuts" });
  /** @type {number[]} The first player's score less the second's, by position. */
  #gaps = [];
  /** How the lead went over the whole game, in words. */
  #leadStory = "";

  /**
   * @param {Recording[]} recordings
   * @param {(position: number) => void} seek
   */
  constructor(recordings, seek) {
    this.recordings = recordings;
    this.seek = seek;
    this.scoreChart = new Chart("Score", seek);
    this.gapChart = recordings.length > 1 ? new Chart("Gap", seek) : null;
    this.metricChart = new Chart("Metric", seek, this.#metric);
    this.charts = [this.scoreChart, this.gapChart ?? [], this.metricChart].flat();
    const charts = this.charts.map(({ element }) => element);
    this.element = html("div", { class: "timeline" }, ...charts, this.slider, this.#lead, this.#cuts);
    this.slider.addEventListener("input", () => seek(this.slider.valueAsNumber));
    this.#metric.addEventListener("change", () => this.#plotMetric(Number(this.slider.max)));
  }

  /** @param {number} turns The length of the longest game. */
  plot(turns) {
    this.slider.max = String(turns);
    const scores = this.recordings.map(({ frames }) => frames.map(({ score }) => score));
    this.scoreChart.plot(turns, scores);
    this.#markCuts();
    this.#plotMetric(turns);
    if (this.gapChart) this.#plotGap(this.gapChart, turns, scores);
  }

  /** @param {number} position */
  show(position) {
    this.slider.valueAsNumber = position;
    this.charts.forEach((chart) => chart.show(position));
    if (this.#gaps.length === 0) return;
    const gap = Math.abs(this.#gaps[position]);
    const now = gap ? `${this.#leader(position)} leads by ${gap}` : "Level";
    this.#lead.replaceChildren(html("b", {}, now), `. ${this.#leadStory}`);
  }

  /** @param {number} turns */
  #plotMetric(turns) {
    const names = new Set(this.recordings.flatMap(({ metrics }) => [...metrics.keys()]));
    this.metricChart.element.hidden = names.size === 0;
    if (names.size === 0) return;
    // A live game only ever adds names, so the list keeps what is chosen.
    for (const { value } of this.#metric.options) names.delete(value);
    this.#metric.append(...[...names].map((name) => new Option(name, name)));
    this.metricChart.plot(turns, this.recordings.map(({ metrics }) => metrics.get(this.#metric.value) ?? []), []);
  }

  #markCuts() {
    const buttons = this.recordings.flatMap(({ frames, heading }, index) => {
      const cuts = frames.flatMap(({ cut_off: cells, score }, turn) => (cells ? [{ turn, score, size: cells.length }] : []));
      cuts.sort((one, other) => other.size - one.size);
      return cuts.slice(0, MOST_CUTS).map(({ turn, score, size }) => {
        const jump = button(String(turn), () => this.seek(turn));
        jump.className = `series-${index}`;
        jump.title = `${heading.bot} cut off ${count(size, "cell")} on turn ${turn}`;
        this.scoreChart.mark(turn, score, jump.title, jump.className);
        return jump;
      });
    });
    this.#cuts.replaceChildren(...(buttons.length > 0 ? ["Turns that cut off most land (●):", ...buttons] : []));
  }

  /**
   * @param {Chart} chart
   * @param {number} turns
   * @param {number[][]} scores
   */
  #plotGap(chart, turns, scores) {
    this.#gaps = Array.from({ length: turns + 1 }, (_, position) => {
      const [first, second] = scores.map((own) => own[Math.min(position, own.length - 1)]);
      return first - second;
    });
    // Each side of zero has the colour of the player who leads there.
    chart.plot(turns, [Math.max, Math.min].map((side) => this.#gaps.map((gap) => side(gap, 0))));
    const [changes, decisive] = [leadChanges(this.#gaps), decisiveTurn(this.#gaps)];
    for (const turn of new Set(decisive ? [...changes, decisive] : changes)) {
      chart.mark(turn, 0, `${this.#leader(turn)} takes the lead on turn ${turn}`);
    }
    const story = changes.length > 0 ? [`The lead changes ${count(changes.length, "time")} (●).`] : [];
    if (decisive) story.push(`${this.#leader(decisive)} is ahead for good from turn ${decisive}${story.length ? "" : " (●)"}.`);
    else if (this.#gaps[turns]) story.push(`${this.#leader(turns)} is ahead from the start.`);
    else story.push(this.#gaps.some(Boolean) ? "They end level." : "They are level throughout.");
    this.#leadStory = story.join(" ");
  }

  /** @param {number} position */
  #leader(position) {
    return this.recordings[this.#gaps[position] > 0 ? 0 : 1].heading.bot;
  }
}
