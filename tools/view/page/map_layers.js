// What is drawn over the cells. The context is in metres, with y up.
import { colour } from "./dom.js";
import { cut } from "./format.js";
import { TRACK_MS } from "./track.js";

/**
 * @typedef {object} Scene
 * @property {CanvasRenderingContext2D} context
 * @property {number} pixel In metres.
 * @property {import("./api.js").Frame} frame
 * @property {import("./api.js").Robot} robot
 * @property {import("./api.js").TrackPoint[]} track
 */

const TURN = 2 * Math.PI;
const [FRONT_BLOCKED, REAR_BLOCKED] = [1, 2];

/**
 * Strokes the current path.
 * @param {Scene} scene
 * @param {string} name
 * @param {number} pixels
 */
function stroke({ context, pixel }, name, pixels) {
  context.strokeStyle = colour(name);
  context.lineWidth = pixels * pixel;
  context.stroke();
}

/**
 * @param {Scene} scene
 * @param {import("./api.js").Point} centre
 * @param {number} radius
 * @param {string} name
 */
function disc({ context }, centre, radius, name) {
  context.beginPath();
  context.arc(...centre, radius, 0, TURN);
  context.fillStyle = colour(name);
  context.fill();
}

/** @param {Scene} scene */
function drawSearch(scene) {
  const { context, frame } = scene;
  context.beginPath();
  frame.search.forEach((point, i) => (i % 2 ? context.lineTo(...point) : context.moveTo(...point)));
  context.globalAlpha = 0.7;
  stroke(scene, "search", 1.2);
  if (frame.search.length < 1000)
    for (const point of frame.search) disc(scene, point, 2 * scene.pixel, "search");
}

/** @param {Scene} scene */
function drawTrack(scene) {
  const { context, frame, track } = scene;
  const piece = 25;
  context.lineCap = "butt";
  for (let first = 0; first < track.length; first += piece) {
    context.beginPath();
    for (const [, x, y] of track.slice(first, first + piece + 1)) context.lineTo(x, y);
    if (first + piece >= track.length) context.lineTo(frame.pose[0], frame.pose[1]);
    context.globalAlpha = 0.9 - (0.8 * (frame.time_ms - track[first][0])) / TRACK_MS;
    stroke(scene, "track", 1.6);
  }
}

/** @param {Scene} scene */
function drawPath(scene) {
  const { context, frame, pixel } = scene;
  context.beginPath();
  for (const point of frame.path) context.lineTo(...point);
  stroke(scene, "path", 2.5);
  frame.path.forEach((point, i) =>
    disc(scene, point, (i + 1 === frame.path.length ? 5.5 : 3) * pixel, "path"),
  );
}

/** @param {Scene} scene */
function drawCones(scene) {
  const { context, frame } = scene;
  for (const { from, half_angle, reach, distance } of frame.echoes) {
    const [x, y, yaw] = from;
    const hasEcho = distance > 0 && distance < reach;
    const [length, half] = [hasEcho ? distance : reach, Math.max(half_angle, 0.01)];
    const glow = context.createRadialGradient(x, y, 0, x, y, length);
    glow.addColorStop(0, `${colour("accent")}70`);
    glow.addColorStop(1, `${colour("accent")}${hasEcho ? "28" : "06"}`);
    context.beginPath();
    context.arc(x, y, length, yaw - half, yaw + half);
    if (hasEcho) stroke(scene, "accent", 2);
    context.lineTo(x, y);
    context.fillStyle = glow;
    context.fill();
  }
}

/** @param {Scene} scene */
function drawScan({ context, frame, pixel }) {
  const side = 3 * pixel;
  context.fillStyle = colour("scan");
  for (const [x, y] of frame.scan) context.fillRect(x - side / 2, y - side / 2, side, side);
}

/** @param {Scene} scene */
function drawLabels(scene) {
  const { context, frame, pixel } = scene;
  for (const { name, position, weight } of frame.labels) {
    context.save();
    context.globalAlpha = 0.35 + 0.65 * weight;
    disc(scene, position, 4 * pixel, "label");
    context.beginPath();
    context.arc(...position, 10 * pixel, 0, TURN);
    stroke(scene, "label", 2);
    context.translate(...position);
    context.scale(pixel, -pixel);
    context.font = `bold ${context.font}`;
    const width = context.measureText(cut(name)).width + 12;
    context.beginPath();
    context.roundRect(-width / 2, -32, width, 18, 5);
    context.fill();
    Object.assign(context, { fillStyle: colour("page"), textAlign: "center" });
    context.fillText(cut(name), 0, -19);
    context.restore();
  }
}

/** @param {Scene} scene */
export function drawRobot(scene) {
  const { context, frame, robot, pixel } = scene;
  const radius = Math.max(robot.radius, 7 * pixel);
  context.translate(frame.pose[0], frame.pose[1]);
  context.rotate(frame.pose[2]);
  if (frame.localization) {
    context.beginPath();
    context.arc(0, 0, radius + 10 * pixel, 0, TURN);
    context.setLineDash([5 * pixel, 4 * pixel]);
    stroke(scene, "danger", 2);
    context.setLineDash([]);
  }
  disc(scene, [0, 0], radius, "raised");
  stroke(scene, "text", 2);
  context.beginPath();
  for (const [x, y] of [
    [0.72, 0],
    [-0.45, 0.5],
    [-0.2, 0],
    [-0.45, -0.5],
  ])
    context.lineTo(x * radius, y * radius);
  context.fillStyle = colour("text");
  context.fill();
  for (const [side, angle] of [
    [FRONT_BLOCKED, 0],
    [REAR_BLOCKED, Math.PI],
  ]) {
    context.beginPath();
    context.arc(0, 0, radius + 4 * pixel, angle - 1, angle + 1);
    if (frame.contacts & side) stroke(scene, "danger", 4);
  }
}

/**
 * From the bottom up.
 * @param {import("./api.js").Robot} robot
 */
export const layersOf = (robot) => [
  ...(robot.has_sensors ? [{ title: "Sensors", colour: "accent", draw: drawCones }] : []),
  ...(robot.has_scanners ? [{ title: "Scan", colour: "scan", draw: drawScan }] : []),
  { title: "Track", colour: "track", draw: drawTrack },
  { title: "Search tree", colour: "search", draw: drawSearch },
  { title: "Path", colour: "path", draw: drawPath },
  { title: "Labels", colour: "label", draw: drawLabels },
];
