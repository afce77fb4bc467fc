// The buttons that play and step, and the clock.
import { byId, setText, typed } from "./dom.js";
import { clock, counted } from "./format.js";

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 5, 10, 30, 100, 1000];

export class Transport {
  #speed = typed("speed", HTMLSelectElement);

  /** @param {import("./player.js").Player} player */
  constructor(player) {
    this.player = player;
    const clicks = {
      "previous-transition": () => player.stepEvent(-1),
      "step-back": () => player.step(-1),
      play: () => player.togglePlaying(),
      step: () => player.step(1),
      "next-transition": () => player.stepEvent(1),
      "go-live": () => player.seek(Infinity),
    };
    for (const [id, click] of Object.entries(clicks)) byId(id).addEventListener("click", click);
    // The command line may have given a speed of its own.
    this.speeds = [...new Set([...SPEEDS, player.speed])].sort((a, b) => a - b);
    this.#speed.append(...this.speeds.map((speed) => new Option(`${speed}×`, `${speed}`)));
    this.#speed.addEventListener("change", () => player.setSpeed(Number(this.#speed.value)));
  }

  /** @param {1 | -1} direction */
  changeSpeed(direction) {
    const { player, speeds } = this;
    player.setSpeed(speeds[speeds.indexOf(player.speed) + direction] ?? player.speed);
  }

  show() {
    const { timeMs, frame, status, history, liveRun, isPlaying, speed } = this.player;
    // A pause that only froze the picture would let someone think that the robot had stopped.
    for (const id of ["play", "step", "speed"])
      byId(id).toggleAttribute("disabled", liveRun?.is_simulated === false);
    byId("play").ariaLabel = isPlaying ? "Pause" : "Play";
    byId("go-live").hidden = !status.run || liveRun !== null;
    if (this.#speed.dataset.shown !== `${speed}`)
      this.#speed.value = this.#speed.dataset.shown = `${speed}`;
    setText(byId("clock"), clock(timeMs, 2));
    const isBehind = history.untilMs < status.last_ms && !status.run;
    const notes = [
      `of ${clock(status.last_ms, 0)}`,
      frame && `step ${counted(frame.steps)}`,
      isBehind && `transitions read to ${clock(history.untilMs, 0)}`,
    ];
    setText(byId("extent"), notes.filter(Boolean).join(" · "));
  }
}
