// The map, from the tiles that viewers use. Places are in cells of the grid, with y to the north.
import { button, html } from './dom.js';

/** @typedef {import('./world.js').Region} Region */

const CELL_M = 256;
const TILE_PIXELS = 256;
const MAX_ZOOM = 8;
const [MIN_SCALE, MAX_SCALE] = [2, 1024]; // pixels for each cell
const MIN_LABELLED_PIXELS = 56;
const KEY_STEP_PIXELS = 64;

/** @param {Region} region */
const sideOf = (region) => region.size_m / CELL_M;

class WorldMap {
  #regions;
  #centre = { x: 0, y: 0 };
  #scale = 1;
  #isSteered = false;
  /** @type {Map<string, HTMLElement>} */
  #tiles = new Map();
  #tileLayer = html('div');
  #labelLayer = html('div');
  element = html(
    'div',
    { class: 'map', tabindex: 0, role: 'group', 'aria-label': 'Map. Arrow keys move it.' },
    this.#tileLayer,
    this.#labelLayer,
    html(
      'div',
      { class: 'zoom' },
      button('+', () => this.#steer(0, 0, 2), { 'aria-label': 'Zoom in' }),
      button('−', () => this.#steer(0, 0, 1 / 2), { 'aria-label': 'Zoom out' }),
    ),
  );

  /** @param {Region[]} regions */
  constructor(regions) {
    this.#regions = regions;
    this.element.addEventListener('keydown', (event) => this.#takeKey(event));
    this.element.addEventListener('pointerdown', (event) => {
      if (event.target instanceof HTMLButtonElement) return;
      this.element.setPointerCapture(event.pointerId);
    });
    this.element.addEventListener('pointermove', ({ pointerId, movementX, movementY }) => {
      if (this.element.hasPointerCapture(pointerId)) this.#steer(-movementX, movementY, 1);
    });
    new ResizeObserver(() => {
      if (!this.#isSteered) this.#fit();
      this.#draw();
    }).observe(this.element);
  }

  /** Shows every region if they fit, and else the surroundings of the first. */
  #fit() {
    const regions = this.#regions;
    if (regions.length === 0) return;
    const west = Math.min(...regions.map((region) => region.x));
    const south = Math.min(...regions.map((region) => region.y));
    const east = Math.max(...regions.map((region) => region.x + sideOf(region)));
    const north = Math.max(...regions.map((region) => region.y + sideOf(region)));
    const { clientWidth, clientHeight } = this.element;
    const scale = 0.85 * Math.min(clientWidth / (east - west), clientHeight / (north - south));
    const fits = scale >= 4 * MIN_SCALE;
    this.#scale = fits ? Math.min(scale, MAX_SCALE / 2) : MIN_LABELLED_PIXELS;
    this.#centre = fits ? { x: (west + east) / 2, y: (south + north) / 2 } : regions[0];
  }

  /** @param {KeyboardEvent} event */
  #takeKey(event) {
    /** @type {Record<string, [number, number, number]>} */
    const moves = {
      ArrowLeft: [-KEY_STEP_PIXELS, 0, 1],
      ArrowRight: [KEY_STEP_PIXELS, 0, 1],
      ArrowUp: [0, KEY_STEP_PIXELS, 1],
      ArrowDown: [0, -KEY_STEP_PIXELS, 1],
      '+': [0, 0, 2],
      '-': [0, 0, 1 / 2],
    };
    if (!moves[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    this.#steer(...moves[event.key]);
  }

  /**
   * @param {number} eastPixels
   * @param {number} northPixels
   * @param {number} factor
   */
  #steer(eastPixels, northPixels, factor) {
    const { x, y } = this.#centre;
    this.#centre = { x: x + eastPixels / this.#scale, y: y + northPixels / this.#scale };
    this.#scale = Math.min(Math.max(this.#scale * factor, MIN_SCALE), MAX_SCALE);
    this.#isSteered = true;
    this.#draw();
  }

  /**
   * Edges are rounded, so that tiles meet without a seam.
   * @param {number} x
   * @param {number} y
   * @param {number} side
   * @returns {Record<string, string> | undefined} its style, unless it is out of sight
   */
  #boxOf(x, y, side) {
    const { clientWidth, clientHeight } = this.element;
    const [left, right] = [x, x + side].map((edge) =>
      Math.round(clientWidth / 2 + (edge - this.#centre.x) * this.#scale),
    );
    const [bottom, top] = [y, y + side].map((edge) =>
      Math.round(clientHeight / 2 - (edge - this.#centre.y) * this.#scale),
    );
    if (right < 0 || bottom < 0 || left > clientWidth || top > clientHeight) return undefined;
    const box = { left, top, width: right - left, height: bottom - top };
    return Object.fromEntries(Object.entries(box).map(([name, pixels]) => [name, `${pixels}px`]));
  }

  /** The styles of the tiles in sight, by path. Only those that hold a region exist. */
  #wantedTiles() {
    const halvings = Math.floor(Math.log2(TILE_PIXELS / this.#scale));
    const zoom = Math.min(Math.max(halvings + 1, 1), MAX_ZOOM);
    const span = 2 ** (zoom - 1);
    const wanted = new Map();
    for (const region of this.#regions) {
      for (let x = region.x - (region.x % span); x < region.x + sideOf(region); x += span) {
        for (let y = region.y - (region.y % span); y < region.y + sideOf(region); y += span) {
          const box = this.#boxOf(x, y, span);
          if (box) wanted.set(`/map-${zoom}-${x}-${y}-objects.jpg`, box);
        }
      }
    }
    return wanted;
  }

  /** @param {Region} region */
  #placeOf(region) {
    const box = this.#boxOf(region.x, region.y, sideOf(region));
    if (!box) return [];
    const state = region.is_running ? region.online > 0 && `${region.online} here` : 'stopped';
    const hasRoom = sideOf(region) * this.#scale >= MIN_LABELLED_PIXELS;
    const label = hasRoom && html('span', {}, region.name, state && ` · ${state}`);
    const place = html('div', { class: region.is_running ? 'place' : 'place stopped' }, label);
    Object.assign(place.style, box);
    return [place];
  }

  #draw() {
    const shown = new Map();
    for (const [src, box] of this.#wantedTiles()) {
      const tile = this.#tiles.get(src) ?? html('img', { src, alt: '' });
      tile.onerror = () => (tile.hidden = true); // not drawn yet
      Object.assign(tile.style, box);
      shown.set(src, tile);
    }
    this.#tiles = shown;
    this.#tileLayer.replaceChildren(...shown.values());
    this.#labelLayer.replaceChildren(...this.#regions.flatMap((region) => this.#placeOf(region)));
  }
}

/** @param {Region[]} regions */
export const worldMap = (regions) => new WorldMap(regions).element;
