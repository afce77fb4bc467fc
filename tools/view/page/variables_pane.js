// The variables. Those that changed with the latest frame are marked.
import { byId, html, setText, typed } from "./dom.js";
import { counted, cut } from "./format.js";

const TYPE_NAMES = ["unset", "number", "flag", "text", "point", "path", "pose", "poses"];
const MOST_ROWS = 300;

/** @param {unknown} value A number, or the name of one that is not finite. */
function numberText(value) {
  const isFraction = typeof value === "number" && !Number.isInteger(value);
  return `${isFraction ? Number(value.toPrecision(5)) : value}`;
}

/** @param {import("./api.js").Variable} variable */
function valueText([, type, value]) {
  if (TYPE_NAMES[type] === "text") return `"${cut(`${value}`, 500)}"`;
  if (!Array.isArray(value)) return numberText(value);
  if (["point", "pose"].includes(TYPE_NAMES[type])) return `(${value.map(numberText).join(", ")})`;
  return `path of ${counted(value.length)} point${value.length === 1 ? "" : "s"}`;
}

export class VariablesPane {
  #filter = typed("filter", HTMLInputElement);
  /** @type {?import("./api.js").Frame} */
  #frame = null;
  /** @type {Map<string, HTMLElement>} The cell of each value, by name. */
  #cells = new Map();

  /**
   * @param {import("./behaviour.js").Behaviour} behaviour
   * @param {import("./player.js").Player} player
   */
  constructor(behaviour, player) {
    this.behaviour = behaviour;
    this.player = player;
    this.#filter.addEventListener("input", () => this.#fill());
  }

  show() {
    if (this.#frame === this.player.frame) return;
    this.#frame = this.player.frame;
    this.#fill();
  }

  #fill() {
    const wanted = this.#filter.value.toLowerCase();
    const matching = (this.#frame?.variables ?? []).filter(([name]) =>
      name.toLowerCase().includes(wanted),
    );
    // A state's own are named `<state>.<key>`. Those of states at rest come last.
    const active = new Set(this.#frame?.active.map((node) => this.behaviour.name(node)));
    /** @param {string} name */
    const rank = (name) =>
      !name.includes(".") ? 0 : active.has(name.split(/\.|::/).at(-2) ?? "") ? 1 : 2;
    matching.sort(([a], [b]) => rank(a) - rank(b) || (a < b ? -1 : 1));
    const variables = matching.slice(0, MOST_ROWS);
    const names = variables.map(([name]) => name);
    if (JSON.stringify(names) !== JSON.stringify([...this.#cells.keys()])) this.#makeRows(names);
    for (const variable of variables) {
      const [cell, text] = [this.#cells.get(variable[0]), valueText(variable)];
      if (!cell) continue;
      const hasChanged = cell.textContent !== "" && cell.textContent !== text;
      cell.className = `${TYPE_NAMES[variable[1]]}${hasChanged ? " changed" : ""}`;
      cell.title = text;
      setText(cell, text);
    }
    const left = matching.length - variables.length;
    byId("variables").dataset.note = left
      ? `${counted(left)} more: use the filter`
      : names.length
        ? ""
        : "None";
  }

  /** @param {string[]} names */
  #makeRows(names) {
    this.#cells = new Map(names.map((name) => [name, this.#cells.get(name) ?? html("code", "")]));
    const rows = [...this.#cells].map(([name, cell]) =>
      html("div", "row", Object.assign(html("span", "", name), { title: name }), cell),
    );
    byId("variables").replaceChildren(...rows);
  }
}
