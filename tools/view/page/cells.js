// The radar map as an image with a pixel for each cell.
import { colour } from "./dom.js";

export class Cells {
  #canvas = document.createElement("canvas");
  /** @type {number[]} */
  #runs = [];
  /** @type {?import("./camera.js").Box} Round the cells that are known, with y down. */
  known = null;

  /** @param {import("./api.js").Grid} grid */
  constructor(grid) {
    this.grid = grid;
  }

  /** @param {import("./api.js").Frame} frame */
  update({ cells: runs, grid }) {
    const isSame =
      JSON.stringify(grid) === JSON.stringify(this.grid) &&
      runs.length === this.#runs.length &&
      runs.every((run, i) => run === this.#runs[i]);
    if (isSame) return;
    this.#runs = runs;
    this.grid = grid;
    const { width, height, cell_size: size, origin } = this.grid;
    Object.assign(this.#canvas, { width, height });
    const context = /** @type {CanvasRenderingContext2D} */ (this.#canvas.getContext("2d"));
    const colours = ["", colour("empty"), colour("hindered")];
    let [at, left, right, low, high] = [0, width, 0, height, 0];
    for (const run of runs) {
      const [state, end] = [run % 4, at + Math.floor(run / 4)];
      while (state && at < end) {
        const [row, column] = [Math.floor(at / width), at % width];
        const length = Math.min(end - at, width - column);
        context.fillStyle = colours[state];
        context.fillRect(column, row, length, 1);
        [left, right] = [Math.min(left, column), Math.max(right, column + length)];
        [low, high] = [Math.min(low, row), row + 1];
        at += length;
      }
      at = end;
    }
    this.known =
      high === 0
        ? null
        : {
            left: origin[0] + left * size,
            right: origin[0] + right * size,
            top: -origin[1] - high * size,
            bottom: -origin[1] - low * size,
          };
  }

  /** @param {CanvasRenderingContext2D} context In metres. */
  draw(context) {
    const { width, height, cell_size: size, origin } = this.grid;
    context.imageSmoothingEnabled = false;
    context.drawImage(this.#canvas, ...origin, width * size, height * size);
  }
}
