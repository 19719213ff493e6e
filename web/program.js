/* global html, spriteIcon */
/* exported ProgramPanel */

/**
 * Keeps a whole number that is too large for a double, such as a bitboard, as it was written.
 * @param {string} _name
 * @param {unknown} value
 * @param {{source?: string}} [context]
 */
function keepDigits(_name, value, context) {
  const isRounded = Number.isInteger(value) && !Number.isSafeInteger(value);
  return isRounded && context?.source ? context.source : value;
}

/**
 * The members of a JSON object. Text that was cut short is one member with no name.
 * @param {string} text
 * @returns {[string, unknown][]}
 */
function membersOf(text) {
  try {
    return Object.entries(JSON.parse(text, keepDigits));
  } catch {
    return [["", text]];
  }
}

/**
 * A value as text. A grid, which is a list of rows of one length, gets a line for each row.
 * @param {unknown} value
 */
function valueText(value) {
  if (typeof value === "string") return value;
  const isRow = (/** @type {any} */ row, /** @type {number} */ _, /** @type {any[]} */ rows) => row?.length > 2 && row.length === rows[0].length;
  if (!Array.isArray(value) || value.length < 2 || !value.every(isRow)) return JSON.stringify(value).replaceAll(",", ", ");
  return value.map((row) => (typeof row === "string" ? row : JSON.stringify(row))).join("\n");
}

/**
 * Lists a view's fields, and marks those that differ from an `earlier` view's.
 * @param {string} view
 */
function fieldList(view, earlier = view) {
  const before = new Map(membersOf(earlier).map(([name, value]) => [name, valueText(value)]));
  const items = membersOf(view).flatMap(([name, value]) => {
    const text = valueText(value);
    return [html("dt", {}, name), html("dd", { class: text === before.get(name) ? "" : "changed", tabindex: 0 }, text)];
  });
  return html("dl", { class: "fields" }, ...items);
}

/** What a seat shows of a game that is a program: its views, and the legend of its board. */
class ProgramPanel {
  /** The view that the bot answered. */
  seen = html("div", { class: "seen" });
  /** Takes the place of the board in a game that has none. */
  stage = html("div", { class: "stage card no-board" });
  legend = html("ul", { class: "legend", "aria-label": "Legend" });

  /** @param {Recording} recording */
  constructor(recording) {
    this.recording = recording;
  }

  /** @param {number} position */
  show(position) {
    const { art, frames } = this.recording;
    const [before, after] = [Math.max(position - 1, 0), position].map((at) => frames[at].program?.view ?? "{}");
    this.seen.replaceChildren(fieldList(before));
    this.stage.hidden = art.look.rows > 0;
    if (!this.stage.hidden) {
      this.stage.replaceChildren(html("h3", {}, position ? `The view after turn ${position}` : "The first view"), fieldList(after, before));
    }
    const keys = art.sprites.map((sprite, index) => ({ name: sprite.name, icon: spriteIcon(art, index) }));
    keys.sort((one, other) => one.name.localeCompare(other.name, "en", { numeric: true }));
    this.legend.replaceChildren(...keys.map(({ name, icon }) => html("li", {}, icon, name)));
  }
}
