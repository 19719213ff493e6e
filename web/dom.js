/* exported html, svg, button, byId, embedded, count, figure, words, isTyping */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children A string is always text, never markup.
 * @returns {E}
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, String(value));
  }
  element.append(...children);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @param {string} label
 * @param {() => unknown} act
 */
function button(label, act) {
  const element = html("button", { type: "button" }, label);
  element.addEventListener("click", act);
  return element;
}

/** @param {string} id */
function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/**
 * The JSON that the referee wrote into the page under `id`.
 * @param {string} id
 */
function embedded(id) {
  return JSON.parse(byId(id).textContent ?? "");
}

/**
 * @param {number} number
 * @param {string} noun
 */
function count(number, noun) {
  return `${number} ${noun}${Math.abs(number) === 1 ? "" : "s"}`;
}

/** @param {number} number Shown to `digits` significant digits, or to the nearest whole number if that is more. */
function figure(number, digits = 6) {
  const isLong = Math.abs(number) >= 10 ** digits && Number.isSafeInteger(Math.round(number));
  return String(isLong ? Math.round(number) : Number(number.toPrecision(digits)));
}

/** @param {string} name A name from the protocol, such as `no_road`. */
function words(name) {
  return name.replaceAll("_", " ");
}

/**
 * Whether a key belongs to the browser, to a dialog or to the control that has the focus.
 * @param {KeyboardEvent} event
 */
function isTyping(event) {
  const { target, key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return true;
  return target instanceof Element && target.matches("a, button, summary") && [" ", "Enter"].includes(key);
}

// A page that was cut short or edited says so, rather than staying blank.
addEventListener("error", ({ message }) => {
  const text = `This page is damaged, so write it again with tilejudge. (${message})`;
  document.body.prepend(html("p", { class: "notice bad", role: "alert" }, text));
});
