// Which part of a picture a stage shows. Points on the stage are in CSS pixels from its top left corner.

import { between, clamp } from "./boxes.js";

const MARGIN = 12;
const MAX_SCALE = 8;

export class Camera {
  zoom = 1;

  constructor(stage, picture) {
    Object.assign(this, { stage, picture, centre: { x: picture.width / 2, y: picture.height / 2 } });
  }

  /** CSS pixels to one of the picture's. */
  get scale() {
    const { stage, picture } = this;
    const [across, down] = [stage.clientWidth, stage.clientHeight].map((side) =>
      Math.max(side - 2 * MARGIN, 1),
    );
    return this.zoom * Math.min(across / picture.width, down / picture.height);
  }

  get middle() {
    return { x: this.stage.clientWidth / 2, y: this.stage.clientHeight / 2 };
  }

  /** The box of the picture that is in sight. */
  get visible() {
    const [near, far] = [
      this.toPicture({ x: 0, y: 0 }),
      this.toPicture({ x: 2 * this.middle.x, y: 2 * this.middle.y }),
    ];
    return between({ left: near.x, top: near.y, right: far.x, bottom: far.y }, this.picture);
  }

  /** The style that lays the whole picture on the stage. */
  get placement() {
    const { scale, centre, middle, picture } = this;
    return {
      left: `${middle.x - centre.x * scale}px`,
      top: `${middle.y - centre.y * scale}px`,
      width: `${picture.width * scale}px`,
      height: `${picture.height * scale}px`,
    };
  }

  toPicture({ x, y }) {
    const { scale, centre, middle } = this;
    return { x: centre.x + (x - middle.x) / scale, y: centre.y + (y - middle.y) / scale };
  }

  /** Zooms by `factor`, and brings what lay under the point `from` to the point `to`. */
  move(factor, from = this.middle, to = from) {
    const held = this.toPicture(from);
    this.zoom = clamp(this.zoom * factor, 1, Math.max((MAX_SCALE * this.zoom) / this.scale, 2));
    const { scale, middle, picture } = this;
    const centred = (axis, length) => {
      const reach = Math.min((middle[axis] - MARGIN) / scale, length / 2);
      return clamp(held[axis] - (to[axis] - middle[axis]) / scale, reach, length - reach);
    };
    this.centre = { x: centred("x", picture.width), y: centred("y", picture.height) };
  }
}
