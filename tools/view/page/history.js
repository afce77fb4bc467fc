// The run's events, read a page at a time.
import { fetchEvents } from "./api.js";

export class History {
  /** @type {import("./api.js").RunEvent[]} */
  events = [];
  /** @type {Set<number>} Those that the run has been in. */
  states = new Set();
  untilMs = -1;
  #isReading = false;

  /**
   * Reads one more page, unless it has reached the end or is reading one. True if it did.
   * @param {import("./api.js").Status} status
   */
  async extend({ first_ms, last_ms }) {
    if (this.#isReading || this.untilMs >= last_ms) return false;
    this.#isReading = true;
    try {
      const { events, until_ms } = await fetchEvents(Math.max(first_ms, this.untilMs + 1));
      for (const event of events) {
        this.events.push(event);
        this.states.add(event.state);
      }
      this.untilMs = until_ms;
      return true;
    } finally {
      this.#isReading = false;
    }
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
   * @param {import("./behaviour.js").Behaviour} behaviour
   */
  entryTime(index, behaviour) {
    const { from } = this.events[index];
    // The entry of a nested machine is entered with its parent, and has no event of its own.
    if (from < 0 || (behaviour.nodes[from].is_entry && behaviour.nodes[from].parent > 0))
      return undefined;
    for (let i = index - 1; i >= 0; i--)
      if (this.events[i].to === from) return this.events[i].time_ms;
    return undefined;
  }
}
