// The time on show, and all that moves it. At the present of a simulated run the controls order
// the run itself; anywhere else they play the recording.
import { Refusal, fetchFrame, fetchStatus, sendOrder } from "./api.js";
import { clamp } from "./format.js";
import { History } from "./history.js";
import { Track } from "./track.js";

const LIVE_POLL_MS = 40;
const IDLE_POLL_MS = 500;
const LONGEST_ADVANCE_MS = 250;
const RETRY_MS = 1000;

export class Player {
  /** @type {?import("./api.js").Frame} */
  frame = null;
  track = new Track();
  /** What last went wrong, while it lasts. */
  trouble = "";
  #playsBack = false;
  #playbackSpeed = 1;
  #chosenEvent = -1;
  #framesToStep = 0;
  #askedMs = -1;
  #hasChanged = true;
  /** @type {(value?: unknown) => void} */
  #wake = () => {};
  /** @type {Map<string, {text: string, until: number}>} By the job that failed. */
  #failures = new Map();

  /**
   * @param {import("./behaviour.js").Behaviour} behaviour
   * @param {import("./api.js").Status} status
   */
  constructor(behaviour, status) {
    this.history = new History(behaviour);
    this.status = status;
    /** It keeps to the end of a recording that may grow. */
    this.isAtPresent = status.run !== null;
    this.timeMs = this.isAtPresent ? status.last_ms : status.first_ms;
  }

  /** The run under way, if its present is what is shown. */
  get liveRun() {
    return this.isAtPresent ? this.status.run : null;
  }

  get isPlaying() {
    return this.liveRun ? !this.liveRun.is_paused : this.#playsBack;
  }

  get speed() {
    return this.liveRun?.speed ?? this.#playbackSpeed;
  }

  /** The one that was chosen, or else the latest; -1 while that is not known. */
  get eventIndex() {
    if (this.history.events[this.#chosenEvent]?.time_ms === this.timeMs) return this.#chosenEvent;
    const isKnown = this.isAtPresent || this.timeMs <= this.history.untilMs;
    return isKnown ? this.history.indexAt(this.timeMs) : -1;
  }

  /** @param {number} timeMs */
  seek(timeMs) {
    const { first_ms, last_ms, is_closed } = this.status;
    this.timeMs = clamp(timeMs, first_ms, last_ms);
    this.isAtPresent = timeMs > last_ms && !is_closed;
    this.#playsBack &&= timeMs < last_ms;
    this.#noteChange();
  }

  /** @param {number} index */
  chooseEvent(index) {
    const event = this.history.events[index];
    if (!event) return;
    this.#chosenEvent = index;
    this.#playsBack = false;
    this.seek(event.time_ms);
  }

  /** @param {1 | -1} direction */
  stepEvent(direction) {
    const index = this.eventIndex;
    const isPastIt = index >= 0 && this.history.events[index].time_ms < this.timeMs;
    if (index >= 0) this.chooseEvent(direction < 0 && isPastIt ? index : index + direction);
  }

  /** @param {1 | -1} direction */
  step(direction) {
    if (this.liveRun && direction > 0) return this.#order({ step: true });
    this.isAtPresent = this.#playsBack = false;
    this.#framesToStep += direction;
    this.#noteChange();
  }

  togglePlaying() {
    if (this.liveRun) return this.#order({ is_paused: this.isPlaying });
    if (this.timeMs >= this.status.last_ms && !this.status.run) this.seek(0);
    this.#playsBack = !this.#playsBack;
    this.#noteChange();
  }

  /** @param {number} speed */
  setSpeed(speed) {
    if (this.liveRun) return this.#order({ speed });
    this.#playbackSpeed = speed;
    this.#noteChange();
  }

  /**
   * It waits for each frame, so a slow server is never asked for more than it gives.
   * @param {() => void} show
   */
  async run(show) {
    /** @type {?number} When playback last advanced. */
    let before = null;
    let polled = 0;
    for (;;) {
      if (!this.#hasChanged && !this.#playsBack && this.#framesToStep === 0) await this.#rest();
      const now = await new Promise(requestAnimationFrame);
      const { run, is_closed } = this.status;
      if ((run || !is_closed) && now - polled >= (run ? LIVE_POLL_MS : IDLE_POLL_MS)) {
        polled = now;
        await this.#attempt("status", async () => this.#takeStatus(await fetchStatus()));
      }
      this.#advance(Math.min(now - (before ?? now), LONGEST_ADVANCE_MS));
      before = this.#playsBack ? now : null;
      await this.#attempt("frame", () => this.#readFrame());
      this.#attempt("events", () => this.history.extend(this.status));
      this.#attempt("track", () => this.track.extend(Math.floor(this.timeMs)));
      const trouble = [...this.#failures.values()][0]?.text ?? "";
      const hasChanged = this.#hasChanged || trouble !== this.trouble;
      [this.trouble, this.#hasChanged] = [trouble, false];
      if (hasChanged) show();
    }
  }

  #noteChange() {
    this.#hasChanged = true;
    this.#wake();
  }

  /** Until something changes, or it is time to ask for news. */
  #rest() {
    return new Promise((resolve) => {
      this.#wake = resolve;
      setTimeout(resolve, this.status.run ? LIVE_POLL_MS : IDLE_POLL_MS);
    });
  }

  /** @param {number} elapsedMs */
  #advance(elapsedMs) {
    if (this.#playsBack) this.seek(this.timeMs + elapsedMs * this.#playbackSpeed);
    const direction = Math.sign(this.#framesToStep);
    if (direction === 0 || !this.frame || !this.#hasFrame()) return;
    this.#framesToStep -= direction;
    const beside = direction > 0 ? this.frame.next_ms : this.frame.previous_ms;
    this.seek(beside >= 0 ? beside : direction * Infinity);
  }

  #hasFrame() {
    const { frame, timeMs } = this;
    const covers = frame && frame.time_ms <= timeMs && timeMs < frame.next_ms;
    return covers || Math.floor(timeMs) === this.#askedMs;
  }

  async #readFrame() {
    if (this.status.last_ms < 0 || this.#hasFrame()) return false;
    const timeMs = Math.floor(this.timeMs);
    this.frame = await fetchFrame(timeMs);
    this.#askedMs = timeMs;
    return true;
  }

  /** @param {import("./api.js").Status} status */
  #takeStatus(status) {
    const isNews = JSON.stringify(status) !== JSON.stringify(this.status);
    this.status = status;
    if (this.isAtPresent || this.timeMs < status.first_ms)
      this.timeMs = this.isAtPresent ? status.last_ms : status.first_ms;
    this.isAtPresent &&= !status.is_closed;
    return isNews;
  }

  /** @param {Parameters<typeof sendOrder>[0]} order */
  #order(order) {
    if (!this.liveRun?.is_simulated) return;
    // The next status shows whether it was obeyed, or why the server does not answer.
    sendOrder(order).catch(() => {});
  }

  /**
   * After a failure the job rests for a while.
   * @param {string} job
   * @param {() => Promise<boolean>} work Says whether it changed anything.
   */
  async #attempt(job, work) {
    if (performance.now() < (this.#failures.get(job)?.until ?? 0)) return;
    try {
      if (await work()) this.#noteChange();
      this.#failures.delete(job);
    } catch (error) {
      const text = error instanceof Refusal ? error.message : "fsmbot does not answer.";
      this.#failures.set(job, { text, until: performance.now() + RETRY_MS });
    }
  }
}
