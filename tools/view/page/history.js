// The run's events, read a page at a time.
import { fetchEvents } from "./api.js";

export class History {
  /** @type {import("./api.js").RunEvent[]} */
  events = [];
  /** @type {number[]} After each event, the deepest node that events show to be running. */
  places = [];
  /** @type {Set<number>} Each of those once, but for the last, which may yet be refined. */
  visited = new Set();
  untilMs = -1;
  #isReading = false;

  /** @param {import("./behaviour.js").Behaviour} behaviour */
  constructor(behaviour) {
    this.behaviour = behaviour;
  }

  /**
   * Reads one more page, unless it has reached the end or is reading one. True if it did.
   * @param {import("./api.js").Status} status
   */
  async extend({ first_ms, last_ms }) {
    if (this.#isReading || this.untilMs >= last_ms) return false;
    this.#isReading = true;
    try {
      const { events, until_ms } = await fetchEvents(Math.max(first_ms, this.untilMs + 1));
      for (const event of events) this.#add(event);
      this.untilMs = until_ms;
      return true;
    } finally {
      this.#isReading = false;
    }
  }

  /**
   * An event's `state` stops at a nested machine, whose own transitions tell what it was in.
   * @param {import("./api.js").RunEvent} event
   */
  #add(event) {
    const { events, places, behaviour } = this;
    const { from, to, state } = event;
    const unrefined = places.at(-1) ?? 0;
    if (from > 0 && unrefined > 0 && behaviour.ancestors(from).includes(unrefined))
      for (let i = places.length - 1; places[i] === unrefined; i--) places[i] = from;
    const isInside = to === state || (state > 0 && behaviour.ancestors(to).includes(state));
    const place = isInside
      ? to
      : events.at(-1)?.state === state
        ? places[places.length - 1]
        : state;
    this.visited.add(places.at(-1) ?? 0);
    events.push(event);
    places.push(place);
  }

  /**
   * The index of the last event at or before the time, or -1.
   * @param {number} timeMs
   */
  indexAt(timeMs) {
    let [low, high] = [0, this.events.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.events[middle].time_ms <= timeMs) low = middle + 1;
      else high = middle;
    }
    return low - 1;
  }

  /**
   * When the node that an event leaves was entered, if an earlier event tells.
   * @param {number} index
   */
  entryTime(index) {
    const { behaviour } = this;
    const { from } = this.events[index];
    // The entry of a nested machine is entered with its parent, and has no event of its own.
    if (from < 0 || (behaviour.nodes[from].is_entry && behaviour.nodes[from].parent > 0))
      return undefined;
    for (let i = index - 1; i >= 0; i--)
      if (this.events[i].to === from) return this.events[i].time_ms;
    return undefined;
  }
}
