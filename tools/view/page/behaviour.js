// The shape of the machine or the tree.

const DECORATOR = 3;
const KIND_NAMES = ["state", "leaf", "condition", "decorator", "control"];
const PALETTE = [
  "#5aa9ff",
  "#ffb454",
  "#4fd6a0",
  "#b592ff",
  "#f27fb8",
  "#ff7a6b",
  "#4cd3e0",
  "#c5d957",
  "#8f9dff",
  "#d9a67a",
];

export class Behaviour {
  /** @param {import("./api.js").Description} description */
  constructor({ nodes, transitions }) {
    this.nodes = nodes;
    this.transitions = transitions;
    this.isTree = nodes[0].kind === DECORATOR;
    /** @type {number[][]} */
    this.children = nodes.map(() => []);
    /** @type {number[][]} The transitions from each node, in the order they are tried. */
    this.exits = nodes.map(() => []);
    this.descendantCounts = nodes.map(() => 0);
    nodes.forEach(({ parent }, node) => this.children[parent]?.push(node));
    transitions.forEach(({ from }, index) => this.exits[from].push(index));
    for (let node = nodes.length - 1; node > 0; node--)
      this.descendantCounts[nodes[node].parent] += this.descendantCounts[node] + 1;
    let coloured = 0;
    this.colours = nodes.map(({ is_state }, node) =>
      is_state || this.children[node].length === 0
        ? PALETTE[coloured++ % PALETTE.length]
        : "#8ea2c4",
    );
  }

  /**
   * From the root down to the node's parent.
   * @param {number} node
   */
  ancestors(node) {
    const line = [];
    for (let up = this.nodes[node].parent; up >= 0; up = this.nodes[up].parent) line.push(up);
    return line.reverse();
  }

  /** @param {number} node */
  name(node) {
    return this.nodes[node]?.name ?? "start";
  }

  /**
   * The node's action, unless its name says as much.
   * @param {number} node
   */
  subtitle(node) {
    const { name, action, is_state } = this.nodes[node];
    return is_state || name !== action ? action : "";
  }

  /** @param {number} node */
  kind(node) {
    const { kind, is_state } = this.nodes[node];
    return is_state ? "state" : KIND_NAMES[kind || 1];
  }

  /**
   * The transitions that share an arrow with the one given, which is the first of them.
   * @param {number} first
   */
  arrowOf(first) {
    const { from, to } = this.transitions[first];
    const shared = [];
    for (let i = first; this.transitions[i]?.from === from && this.transitions[i].to === to; i++)
      shared.push(i);
    return shared;
  }

  /** @param {string} words */
  find(words) {
    const wanted = words.toLowerCase();
    return [...this.nodes.keys()].filter((node) => {
      const { name, action } = this.nodes[node];
      return node > 0 && `${name} ${action}`.toLowerCase().includes(wanted);
    });
  }
}
