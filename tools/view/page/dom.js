// Making and finding elements. A string only ever becomes a text node.

/** @typedef {Element | string} Child */

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function typed(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`the page has no #${id}`);
  return element;
}

/** @param {string} id */
export const byId = (id) => typed(id, HTMLElement);

/**
 * @param {string} tag
 * @param {string} className
 * @param {Child[]} children
 */
export function html(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.append(...children);
  return element;
}

/** @param {string} colour */
export function swatch(colour) {
  const element = html("i", "swatch");
  element.style.background = colour;
  return element;
}

/**
 * Leaves equal text alone, so that a selection in it lasts.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Scrolls a list, and not the page, as little as will show one of its rows.
 * @param {HTMLElement} row
 */
export function scrollToRow(row) {
  const list = row.parentElement;
  if (!list) return;
  const lowest = row.offsetTop + 3 * row.offsetHeight - list.clientHeight;
  list.scrollTop = Math.min(Math.max(list.scrollTop, lowest), row.offsetTop - row.offsetHeight);
}

/**
 * A blank canvas that is sharp at its present size, in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
export function freshContext(canvas) {
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = `11px ${getComputedStyle(canvas).fontFamily}`;
  context.lineJoin = context.lineCap = "round";
  return context;
}

const theme = getComputedStyle(document.documentElement);

/**
 * One of the style sheet's colours, for a canvas.
 * @param {string} name
 */
export const colour = (name) => theme.getPropertyValue(`--${name}`);

/** A button that stays down. */
export class Toggle {
  /**
   * @param {HTMLElement} button
   * @param {() => void} onChange
   */
  constructor(button, onChange) {
    this.button = button;
    button.addEventListener("click", () => {
      this.isOn = !this.isOn;
      onChange();
    });
  }

  get isOn() {
    return this.button.getAttribute("aria-pressed") === "true";
  }

  set isOn(isOn) {
    this.button.setAttribute("aria-pressed", `${isOn}`);
  }
}
