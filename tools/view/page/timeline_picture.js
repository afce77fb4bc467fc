// Draws the timeline: an axis, a mark for each transition, and a lane for each state.
import { colour } from "./dom.js";
import { clock, cut } from "./format.js";

/**
 * @typedef {object} Strip
 * @property {CanvasRenderingContext2D} context
 * @property {import("./behaviour.js").Behaviour} behaviour
 * @property {import("./history.js").History} history
 * @property {number} fromMs
 * @property {number} toMs
 * @property {number} left Where `fromMs` is; the lanes' names lie before it.
 * @property {number} right
 * @property {number} bottom
 * @property {(timeMs: number) => number} xOf
 * @property {number} current The event to mark out.
 */

export const [AXIS_BOTTOM, MARKS_BOTTOM] = [20, 38];
const MOST_LANES = 8;
const LEAST_TICK_PIXELS = 80;
const TICKS_MS = [
  10,
  20,
  50,
  100,
  200,
  500,
  ...[1, 2, 5, 10, 15, 30].map((seconds) => seconds * 1000),
  ...[1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720].map((minutes) => minutes * 60000),
];

/** @param {Strip} strip */
function drawAxis({ context, fromMs, toMs, left, right, bottom, xOf }) {
  const least = ((toMs - fromMs) * LEAST_TICK_PIXELS) / Math.max(1, right - left);
  const step = TICKS_MS.find((ms) => ms >= least) ?? Math.ceil(least / 86400000) * 86400000;
  for (let time = Math.ceil(fromMs / step) * step; time <= toMs; time += step) {
    const x = Math.round(xOf(time));
    context.fillStyle = colour("line");
    context.fillRect(x, 4, 1, bottom - 4);
    context.fillStyle = colour("muted");
    const text = clock(time, step < 100 ? 2 : Number(step < 1000));
    if (x + context.measureText(text).width < right + 8) context.fillText(text, x + 5, 14);
  }
}

/**
 * With too many states for a lane each, they share one.
 * @param {Strip} strip
 */
function lanesOf({ history, bottom }) {
  const states = [...history.states].filter((state) => state > 0).sort((a, b) => a - b);
  const isShared = states.length > MOST_LANES;
  const height = (bottom - MARKS_BOTTOM) / (isShared ? 1 : Math.max(states.length, 3));
  const tops = new Map(
    states.map((state, i) => [state, MARKS_BOTTOM + (isShared ? 0 : i * height)]),
  );
  return { isShared, height, tops };
}

/** @param {Strip} strip */
function drawLaneNames(strip) {
  const { context, behaviour, left, right } = strip;
  const { isShared, height, tops } = lanesOf(strip);
  context.textAlign = "right";
  context.fillStyle = colour("muted");
  context.fillText("transitions", left - 10, MARKS_BOTTOM - 6);
  if (isShared)
    context.fillText(behaviour.isTree ? "leaf" : "state", left - 10, MARKS_BOTTOM + height / 2 + 4);
  for (const [state, top] of isShared ? [] : tops) {
    context.fillStyle = colour("ruling");
    context.fillRect(left, top + 1, right - left, height - 2);
    context.fillStyle = behaviour.colours[state];
    context.fillText(
      cut(behaviour.name(state), Math.floor(left / 7) - 2),
      left - 10,
      top + height / 2 + 4,
    );
  }
  context.textAlign = "left";
}

/** @param {Strip} strip */
function drawStays(strip) {
  const { context, behaviour, history, fromMs, toMs, left, right, xOf } = strip;
  const { events } = history;
  const { isShared, height, tops } = lanesOf(strip);
  const ink = colour("page");
  /** @type {Map<number, number>} How far each lane is painted, so that no pixel is painted twice. */
  const painted = new Map();
  for (let i = Math.max(0, history.indexAt(fromMs)); events[i]?.time_ms <= toMs;) {
    const { state, time_ms } = events[i];
    while (events[i]?.state === state) i++;
    const top = tops.get(state);
    if (top === undefined) continue;
    const start = Math.max(left, Math.floor(xOf(time_ms)));
    const end = Math.max(
      start + 1,
      Math.floor(Math.min(right, xOf(events[i]?.time_ms ?? history.untilMs))),
    );
    if (end <= (painted.get(top) ?? 0)) continue;
    painted.set(top, end);
    context.fillStyle = behaviour.colours[state];
    context.beginPath();
    context.roundRect(
      start,
      top + 2,
      end - start - Number(isShared && end - start > 3),
      height - 4,
      2,
    );
    context.fill();
    context.fillStyle = ink;
    if (isShared && end - start > 40)
      context.fillText(
        cut(behaviour.name(state), Math.floor((end - start) / 7) - 2),
        start + 6,
        top + height / 2 + 4,
      );
  }
}

/**
 * @param {Strip} strip
 * @param {number} x
 * @param {number} size
 */
function traceDiamond({ context }, x, size) {
  const y = (AXIS_BOTTOM + MARKS_BOTTOM) / 2;
  context.beginPath();
  for (const [dx, dy] of [
    [0, -1],
    [0.8, 0],
    [0, 1],
    [-0.8, 0],
  ])
    context.lineTo(x + dx * size, y + dy * size);
  context.closePath();
}

/** @param {Strip} strip */
function drawMarks(strip) {
  const { context, behaviour, history, fromMs, toMs, xOf, current } = strip;
  const { events } = history;
  for (
    let i = history.indexAt(fromMs - 1) + 1, drawn = -Infinity;
    events[i]?.time_ms <= toMs;
    i++
  ) {
    const x = xOf(events[i].time_ms);
    if (x - drawn < 2) continue;
    drawn = x;
    context.fillStyle = behaviour.colours[events[i].to];
    traceDiamond(strip, x, 5);
    context.fill();
  }
  if (!events[current] || events[current].time_ms < fromMs) return;
  context.fillStyle = behaviour.colours[events[current].to];
  traceDiamond(strip, xOf(events[current].time_ms), 7.5);
  context.fill();
  Object.assign(context, { strokeStyle: colour("text"), lineWidth: 1.5 });
  context.stroke();
}

/** @param {Strip} strip */
export function drawTimeline(strip) {
  for (const draw of [drawLaneNames, drawAxis, drawStays, drawMarks]) draw(strip);
}
