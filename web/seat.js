/* global html, count, figure, words, Board, ProgramPanel, colorOf, spriteIcon */
/* exported Seat, notice, refusalNotice */

/** @param {number} points */
function signed(points) {
  return points > 0 ? `+${points}` : points < 0 ? `−${-points}` : "";
}

/** @param {number} microseconds */
function duration(microseconds) {
  if (microseconds < 1e3) return `${microseconds} µs`;
  if (microseconds < 1e6) return `${(microseconds / 1e3).toFixed(1)} ms`;
  return `${(microseconds / 1e6).toFixed(2)} s`;
}

/**
 * @param {string} tone
 * @param {string} title
 * @param {string} rule
 * @param {string} message
 */
function notice(tone, title, rule, message) {
  const heading = html("b", {}, `${title} `, ...(rule ? [html("code", {}, rule)] : []));
  return html("p", { class: `notice ${tone}` }, heading, html("span", {}, message));
}

/**
 * @param {string} title
 * @param {Attempt} attempt
 */
function refusalNotice(title, { illegal, rule, message }) {
  return notice(illegal ? "bad" : "warn", title, rule, message);
}

/**
 * @param {string} title
 * @param {(Node | string)[]} children
 */
function card(title, ...children) {
  return html("section", { class: "card" }, html("h3", {}, title), ...children);
}

/** One player's board, and the panel beside it. */
class Seat {
  /** Room in the panel for a person's controls. */
  desk = html("div", { class: "desk card", hidden: "" });
  #score = html("output", { class: "score", "aria-label": "Score", "aria-live": "off" });
  #points = html("span", { class: "points" });
  #gauge = html("div", { class: "gauge" });
  #offer = html("div", { class: "offer" });
  #move = html("div", { class: "move" });
  #history = html("div", { class: "history quiet", "aria-hidden": "true" });
  #thoughts = html("div", { class: "thoughts" });
  #tally = html("table", { class: "tally" });
  /** @type {ProgramPanel | null} */
  #program;

  /**
   * @param {Recording} recording
   * @param {number} index Which seat this is, from 0.
   */
  constructor(recording, index) {
    this.recording = recording;
    this.board = new Board(recording);
    const name = html("h2", { class: `player series-${index}` }, html("bdi", {}, recording.heading.bot));
    const score = html("div", {}, this.#score, this.#points);
    const summary = html("section", { class: "card summary" }, name, score, this.#gauge);
    const { look } = recording.art;
    const program = (this.#program = recording.frames[0].program ? new ProgramPanel(recording) : null);
    const turn = program ? card("The move", this.#move, this.#history) : card(look.offer, this.#offer, this.#move, this.#history);
    turn.classList.add("turn");
    const thoughts = card("What the bot thought", this.#thoughts);
    const more = program
      ? [card("What the bot saw", program.seen), card("Legend", program.legend)]
      : [this.desk, card(`Where the ${look.ground} went`, this.#tally, this.board.legend)];
    const panel = html("div", { class: "panel" }, turn, thoughts, ...more);
    this.element = html("div", { class: "seat" }, summary, ...(program ? [program.stage] : []), this.board.element, panel);
  }

  /**
   * @param {number} wanted A position, which may be past this game's end.
   * @param {boolean} looksAhead Whether to show the offer for the next turn, not for the last.
   */
  show(wanted, looksAhead) {
    const { frames, offers, turns } = this.recording;
    const position = Math.min(wanted, turns);
    const { score, gauge, tally } = frames[position];
    const points = score - (frames[position - 1]?.score ?? 0);
    this.board.show(position);
    this.#score.value = String(score);
    this.#points.textContent = signed(points);
    this.#points.classList.toggle("lost", points < 0);
    this.#move.replaceChildren(...this.#describeTurn(position), ...this.#describeEnd(position));
    const earlier = Array.from({ length: Math.min(position - 1, 20) }, (_, back) => position - 1 - back);
    this.#history.replaceChildren(...earlier.map((turn) => this.#moveLine(turn)));
    this.#showThoughts(frames[position]);
    if (this.#program) return this.#program.show(position);
    this.#showGauge(gauge);
    this.showOffer((looksAhead && offers[position]) || offers[Math.max(position - 1, 0)] || []);
    this.#showTally(tally, this.recording.cutOffAt(position).length);
  }

  /** @param {number[]} sprites */
  showOffer(sprites) {
    const { art } = this.recording;
    const isAlone = sprites.length === 1;
    const icons = sprites.map((sprite) => spriteIcon(art, sprite, isAlone ? 5 : 1));
    const caption = isAlone ? [html("b", {}, art.sprites[sprites[0]].name)] : [];
    this.#offer.classList.toggle("queue", !isAlone);
    this.#offer.replaceChildren(...icons, ...caption);
  }

  /** @param {number[]} gauge */
  #showGauge([value = 0, most = 0]) {
    const pips = Array.from({ length: most }, (_, index) => html("i", { class: index < value ? "on" : "" }));
    const label = html("span", {}, `${this.recording.art.look.gauge} `, html("b", {}, String(value)));
    this.#gauge.replaceChildren(label, html("span", { class: "pips" }, ...pips));
  }

  /** @param {number} position */
  #moveLine(position) {
    const { frames } = this.recording;
    const { verb, score, us = 0, program } = frames[position];
    const move = program?.move || verb + this.recording.placeOf(frames[position]);
    const cells = [String(position), move, signed(score - frames[position - 1].score), duration(us)];
    return html("p", { class: "move-line" }, ...cells.map((text) => html("span", {}, text)));
  }

  /** @param {number} position */
  #describeTurn(position) {
    if (position === 0) return [html("p", { class: "quiet" }, "No move has been made.")];
    const { refused, cut_off: cutOff } = this.recording.frames[position];
    /** @type {HTMLElement[]} */
    const lines = [this.#moveLine(position)];
    const { ending, turns } = this.recording;
    const isFatal = ending?.status === "illegal_move" && position === turns;
    const title = isFatal ? "Game over: illegal move" : refused?.illegal ? "Illegal move" : "Refused";
    if (refused) lines.push(refusalNotice(title, refused));
    if (cutOff) lines.push(html("p", { class: "cut-off-line" }, `It cut ${count(cutOff.length, "cell")} off from every road.`));
    return lines;
  }

  /** @param {Frame} frame */
  #showThoughts({ note, metrics = {}, marks = [] }) {
    const figures = Object.entries(metrics).map(([name, value]) => html("li", {}, `${name} `, html("b", {}, figure(value))));
    // Marks of one colour and label share a key.
    const labelled = new Map(marks.filter(({ label, cells }) => label && cells.length > 0).map((mark) => [`${mark.color} ${mark.label}`, mark]));
    const keys = [...labelled.values()].map((mark) => html("li", { style: colorOf(mark) }, html("i"), mark.label ?? ""));
    this.#thoughts.replaceChildren(
      ...(note ? [html("blockquote", { class: "note", "aria-label": "The bot's note" }, note)] : []),
      ...(figures.length > 0 ? [html("ul", { class: "metrics", "aria-label": "Metrics" }, ...figures)] : []),
      ...(keys.length > 0 ? [html("ul", { class: "bot-marks", "aria-label": "Marks" }, ...keys)] : []),
    );
  }

  /** @param {number} position */
  #describeEnd(position) {
    const { art, ending, turns, output } = this.recording;
    if (!ending || position < turns || ending.status === "illegal_move") return [];
    const { status, reason, message } = ending;
    const why = new Map(art.look.endings).get(reason) ?? words(reason);
    if (status === "ok") return [notice("end", `Game over: ${why}`, "", "")];
    const when = turns > 0 ? `on turn ${turns}` : "at the start";
    const fault = notice("bad end", `Game over ${when}: ${words(status)}`, reason, message);
    if (output.length === 0) return [fault];
    const [kind, caption] = status === "launch_failed" ? ["build", "Its build said"] : ["stderr", "Its stderr ends"];
    const lines = html("div", { class: `output ${kind}`, tabindex: 0 }, html("pre", {}, output.join("\n")));
    return [fault, html("h3", {}, caption), lines];
  }

  /**
   * @param {number[]} tally
   * @param {number} cutOff How many of the empty cells are out of reach.
   */
  #showTally(tally, cutOff) {
    const { stays, art } = this.recording;
    const { rows, cols, tally: names } = art.look;
    const fixtures = stays.filter(({ piece }) => art.sprites[piece[0]].tally === null).length;
    const total = rows * cols - fixtures;
    const counts = [...tally, tally.reduce((left, cells) => left - cells, total)];
    const lines = [...names, "Empty"].map((name, index) => {
      const share = (100 * counts[index]) / total;
      const bar = html("i", { class: `tally-${index < names.length ? index : "empty"}`, style: `width:${share}%` });
      return html(
        "tr",
        {},
        html("th", { scope: "row" }, name),
        html("td", { class: "bar" }, bar),
        html("td", {}, String(counts[index])),
        html("td", { class: "quiet" }, `${share.toFixed(0)}%`),
      );
    });
    const caption = html("caption", { class: "cut-off-line" }, `No road can reach ${count(cutOff, "empty cell")}.`);
    this.#tally.replaceChildren(...(cutOff > 0 ? [caption] : []), ...lines);
  }
}
