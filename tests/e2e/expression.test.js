// Effects, sounds, animations and the autopilot, as other viewers get them.
import assert from 'node:assert/strict';
import test from 'node:test';

import { assertNear } from './support/checks.js';
import { recordedMessages } from './support/recording.js';
import { sharedFile, World } from './support/server.js';
import { ANIMATION, at, CONTROL, nmv, speedOf, Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

const LOOK_AT = 14;

const handleOf = (viewer) => viewer.received('AgentMovementComplete')[0].Data.RegionHandle;

async function gaze(viewer, source = viewer) {
  const TypeData = Buffer.concat([source.agent.agentID.getBuffer(), Buffer.alloc(41)]);
  const ID = nmv.UUID.random();
  const effect = { ID, AgentID: viewer.agent.agentID, Type: LOOK_AT, Duration: 2, TypeData };
  await viewer.send('ViewerEffect', { Effect: [{ ...effect, Color: Buffer.alloc(4, 255) }] });
  return `${ID}`;
}

const effectsOf = (viewer) => viewer.received('ViewerEffect').flatMap((message) => message.Effect);
const seesEffect = (viewer, id) =>
  until('an effect', () => effectsOf(viewer).find((effect) => `${effect.ID}` === id));

async function play(viewer, Gain = 1) {
  const [SoundID, OwnerID, ObjectID, ParentID] = [1, 2, 3, 4].map(() => nmv.UUID.random());
  const place = { Handle: handleOf(viewer).add(1), Position: new nmv.Vector3([1, 2, 3]) };
  await viewer.send('SoundTrigger', {
    SoundData: { SoundID, OwnerID, ObjectID, ParentID, ...place, Gain },
  });
  return `${SoundID}`;
}

const soundsOf = (viewer) => viewer.received('SoundTrigger').map((message) => message.SoundData);
const hearsSound = (viewer, id) =>
  until('a sound', () => soundsOf(viewer).find((sound) => `${sound.SoundID}` === id));

function pilot(viewer, x, y, z) {
  const { high, low } = handleOf(viewer);
  return viewer.callMethod('autopilot', [high + x, low + y, z].map(String));
}

test('what an avatar does', async (t) => {
  const server = await (await World.create(t, ['Ann', 'Bob', 'Far'])).serve();
  const [ann, bob, far] = await Promise.all([
    Viewer.join(server, 'Ann', at(128, 128)),
    Viewer.join(server, 'Bob', at(178, 128)),
    Viewer.join(server, 'Far', at(238, 128)),
  ]);

  await t.test('an effect reaches others who are near, and turns no head but its own', async () => {
    await gaze(ann, bob);
    const own = await gaze(ann);
    assert.equal(`${(await seesEffect(bob, own)).AgentID}`, ann.id);
    assert.equal(`${bob.received('ViewerEffect')[0].AgentData.SessionID}`, `${nmv.UUID.zero()}`);
    const reply = await gaze(bob);
    await Promise.all([seesEffect(ann, reply), seesEffect(far, reply)]);
    for (const viewer of [ann, bob, far]) assert.equal(effectsOf(viewer).length, 1);
  });

  await t.test(
    'a sound comes from its sender, whatever that claims, and carries 100 m',
    async () => {
      const id = await play(ann, 7);
      const [sound] = await Promise.all([hearsSound(bob, id), hearsSound(ann, id)]);
      assert.deepEqual(
        [sound.OwnerID, sound.ObjectID, sound.ParentID].map(String),
        Array(3).fill(ann.id),
      );
      assert.ok(sound.Handle.equals(handleOf(ann)));
      assert.deepEqual([sound.Position.x, sound.Position.y, sound.Gain], [128, 128, 1]);
      await hearsSound(far, await play(bob));
      assert.equal(soundsOf(far).length, 1);
    },
  );

  await t.test('a flood of sounds is cut short', async () => {
    await Promise.all(Array.from({ length: 100 }, () => play(far)));
    await hearsSound(bob, await play(bob));
    const count = soundsOf(bob).filter((sound) => `${sound.OwnerID}` === far.id).length;
    assert.ok(count >= 20 && count < 100, `${count} sounds`);
  });

  await t.test('controls are released on request', async () => {
    const { Data } = await ann.ask('ForceScriptControlRelease', {}, 'ScriptControlChange');
    assert.deepEqual(
      Data.map((block) => [block.TakeControls, block.PassToAgent]),
      [
        [false, false],
        [false, true],
      ],
    );
  });

  await t.test('the autopilot walks to its target and stops, until the user steers', async () => {
    await pilot(ann, 129, 129.5, 0);
    await bob.seesPlay(ann, ANIMATION.WALK);
    const { Position } = await bob.sees(
      ann,
      (avatar) => avatar.Position.y > 129 && speedOf(avatar) < 0.05,
    );
    assertNear(Position.x, 129, 0.001);
    assertNear(Position.y, 129.5, 0.001);
    await pilot(ann, 129, 250, 0);
    await bob.sees(ann, (avatar) => avatar.Velocity.y > 3);
    ann.steer(CONTROL.forward);
    await bob.sees(ann, (avatar) => avatar.Velocity.x > 3);
    ann.steer(0);
    await bob.sees(ann, (avatar) => speedOf(avatar) < 0.05);
    await bob.seesPlay(ann, ANIMATION.STAND);
  });

  const recording = sharedFile('captures/viewer-move.pcap.gz');
  await t.test(
    "Firestorm's animations and effects are passed on",
    { skip: !recording },
    async () => {
      const playing = new Set();
      for (const message of recordedMessages(recording, ['AgentAnimation'])) {
        for (const { AnimID, StartAnim } of message.AnimationList) {
          playing[StartAnim ? 'add' : 'delete'](`${AnimID}`);
        }
        await ann.resend(message);
        const expected = `${[ANIMATION.STAND, ...playing]}`;
        await until(expected, () => `${bob.animationsOf(ann)}` === expected);
      }

      const effects = recordedMessages(recording, ['ViewerEffect']).flatMap((each) => each.Effect);
      for (const effect of new Map(effects.map((each) => [each.Type, each])).values()) {
        const source = effect.TypeData.subarray(0, 16);
        if (source.equals(effect.AgentID.getBuffer())) ann.agent.agentID.getBuffer().copy(source);
        await ann.send('ViewerEffect', { Effect: [{ ...effect, AgentID: ann.agent.agentID }] });
        const seen = await seesEffect(bob, `${effect.ID}`);
        assert.deepEqual(
          [seen.Type, seen.TypeData, seen.Color],
          [effect.Type, effect.TypeData, effect.Color],
        );
      }
    },
  );
});
