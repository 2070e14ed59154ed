// Handling objects as a Roamer. A `thing` is a part() of objects.js, and a place is in the frame of
// the region that has the thing.
import { GROUND_M, part, xyz } from './objects.js';
import { vector } from './roamer.js';
import { nmv, text } from './viewer.js';
import { until } from './wait.js';

const [POSITION, WHOLE_OBJECT] = [1, 8];

export const idOf = (thing) => thing.UUID.UUID;
export const standing = (name, x, y, elements = {}) =>
  part(name, { GroupPosition: xyz(x, y, GROUND_M + 0.25), ...elements });

export const alertsOf = (roamer) =>
  roamer.simulators
    .flatMap((simulator) => simulator.received('AlertMessage'))
    .map((alert) => text(alert.AlertData.Message));

// Resolves to the thing as the roamer has it, once that is in this region.
export function seesIn(roamer, thing, region, condition = () => true) {
  const seen = () => roamer.objects.get(idOf(thing));
  const circuits = () => roamer.open.map((it) => `${it.name} ${it.pollingError ?? ''}`);
  const state = () => `it is at ${seen()?.position} in ${seen()?.simulator.name}, of ${circuits()}`;
  return until(
    () => `${thing.Name} in ${region} with ${condition}; ${state()}; ${alertsOf(roamer)}`,
    () => seen()?.simulator.name === region && condition(seen()) && seen(),
  );
}

export const isAt = (x, y, tolerance = 0.01) => (seen) =>
  Math.hypot(seen.position.x - x, seen.position.y - y) < tolerance;

// One message for all the moves, each of which is [thing, x, y].
export async function move(roamer, ...moves) {
  const seen = await Promise.all(moves.map(([thing]) => roamer.sees(idOf(thing))));
  const ObjectData = moves.map(([, x, y], index) => ({
    ObjectLocalID: seen[index].localId,
    Type: POSITION | WHOLE_OBJECT,
    Data: Buffer.from(Float32Array.of(x, y, GROUND_M + 0.25).buffer),
  }));
  seen[0].simulator.send('MultipleObjectUpdate', { ObjectData });
}

export async function grab(roamer, thing, x, y, height) {
  const { simulator } = await roamer.sees(idOf(thing));
  const ObjectData = {
    ObjectID: new nmv.UUID(idOf(thing)),
    GrabOffsetInitial: vector(0, 0, 0),
    GrabPosition: vector(x, y, GROUND_M + height),
    TimeSinceLast: 20,
  };
  simulator.send('ObjectGrabUpdate', { ObjectData, SurfaceInfo: [] });
}

// Resolves to the seat, once the roamer's own avatar is on it.
export async function sit(roamer, thing) {
  const seat = await roamer.sees(idOf(thing));
  const TargetObject = { TargetID: new nmv.UUID(idOf(thing)), Offset: vector(0, 0, 0) };
  await roamer.current.ask('AgentRequestSit', { TargetObject }, 'AvatarSitResponse');
  roamer.send('AgentSit');
  await roamer.sees(roamer.id, ({ parentId }) => parentId > 0);
  return seat;
}
