// Assertions about what a viewer has received.
import assert from 'node:assert/strict';

import { SIZE_M } from './archive.js';
import { nmv } from './viewer.js';
import { until } from './wait.js';

export const HALF_HEIGHT_M = 0.95; // of an avatar, whose position is its centre

export function assertNear(actual, expected, tolerance, what = 'the value') {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${what} is ${actual}, not ${expected}`);
}

export const idOf = (element) => element.UUID ?? element.Guid;

function assertVector(actual, element, what) {
  for (const axis of 'XYZ') {
    assertNear(actual[axis.toLowerCase()], Number(element[axis]), 0.001, `${what}.${axis}`);
  }
}

function assertRotation(actual, element, what) {
  const expected = [...'XYZW'].map((axis) => Number(element[axis]));
  const dot = [...'xyzw'].reduce((sum, axis, i) => sum + actual[axis] * expected[i], 0);
  assertNear(Math.abs(dot) / Math.hypot(...expected), 1, 0.0001, what);
}

// The client unpacks the shape's integers, so the archive's go through the same functions.
const SHAPE_FIELDS = {
  PathBegin: 'unpackBeginCut',
  PathEnd: 'unpackEndCut',
  PathScaleX: 'unpackPathScale',
  PathScaleY: 'unpackPathScale',
  PathShearX: 'unpackPathShear',
  PathShearY: 'unpackPathShear',
  PathTwist: 'unpackPathTwist',
  PathTwistBegin: 'unpackPathTwist',
  PathRadiusOffset: 'unpackPathTwist',
  PathTaperX: 'unpackPathTaper',
  PathTaperY: 'unpackPathTaper',
  PathRevolutions: 'unpackPathRevolutions',
  PathSkew: 'unpackPathTwist',
  ProfileBegin: 'unpackBeginCut',
  ProfileEnd: 'unpackEndCut',
  ProfileHollow: 'unpackProfileHollow',
};

const FACE_FIELDS = 'textureID rgba repeatU repeatV offsetU offsetV rotation material glow';

// The same faces can be packed in several ways, so they are compared one by one.
const facesOf = (entry) =>
  Array.from({ length: 9 }, (_, index) => {
    const face = entry.faces[index] ?? entry.defaultTexture;
    return FACE_FIELDS.split(' ').map((field) => face[field]);
  });

// The client's values carry functions of their own, which never compare equal.
function assertSameData(actual, expected, what) {
  assert.equal(JSON.stringify(actual), JSON.stringify(expected), what);
}

function assertShape(prim, shape, what) {
  assert.equal(prim.PathCurve, Number(shape.PathCurve), `${what} PathCurve`);
  assert.equal(prim.ProfileCurve, Number(shape.ProfileCurve), `${what} ProfileCurve`);
  for (const [field, unpack] of Object.entries(SHAPE_FIELDS)) {
    assert.equal(prim[field], nmv.Utils[unpack](Number(shape[field])), `${what} ${field}`);
  }
  const textures = nmv.TextureEntry.from(Buffer.from(shape.TextureEntry, 'base64'));
  assertSameData(facesOf(prim.TextureEntry), facesOf(textures), `${what} textures`);
  const extras = nmv.ExtraParams.from(Buffer.from(shape.ExtraParams, 'base64'));
  assertSameData(prim.extraParams, extras, `${what} extra parameters`);
}

export async function assertHasPrims(viewer, archive) {
  const count = archive.prims.length;
  const state = () => `${count} prims, not ${viewer.prims.length}`;
  await until(state, () => viewer.prims.length >= count);
  assert.equal(viewer.prims.length, count);
  const byId = new Map(viewer.prims.map((prim) => [prim.FullID.toString(), prim]));
  for (const part of archive.prims) {
    const what = `${part.Name} (${idOf(part.UUID)})`;
    const prim = byId.get(idOf(part.UUID));
    assert.ok(prim, `${what} is missing`);
    const isRoot = part === part.root;
    assert.equal(prim.ParentID, isRoot ? 0 : byId.get(idOf(part.root.UUID)).ID, `${what} parent`);
    assertVector(prim.Position, isRoot ? part.GroupPosition : part.OffsetPosition, what);
    assertRotation(prim.Rotation, part.RotationOffset, `${what} rotation`);
    assertVector(prim.Scale, part.Scale, `${what} scale`);
    assert.equal(prim.PCode, Number(part.Shape.PCode), `${what} PCode`);
    assert.equal(prim.Material, Number(part.Material), `${what} material`);
    assert.equal(prim.ClickAction, Number(part.ClickAction), `${what} click action`);
    assert.equal(prim.Text, part.Text, `${what} hover text`);
    if (prim.PCode === nmv.PCode.Prim) assertShape(prim, part.Shape, what);
  }
}

// Patches are compressed with loss, which is greatest at cliffs.
export async function assertHasTerrain(viewer, archive) {
  await until('the terrain', () => viewer.region.terrainComplete);
  let total = 0;
  for (let y = 0; y < SIZE_M; y++) {
    for (let x = 0; x < SIZE_M; x++) {
      const [actual, expected] = [viewer.region.terrain[y][x], archive.heightAt(x, y)];
      assertNear(actual, expected, 0.75, `the height at ${x},${y}`);
      total += Math.abs(actual - expected);
    }
  }
  assertNear(total / SIZE_M ** 2, 0, 0.02, 'the mean error');
}
