// Waiting on conditions. Time-outs only end a test that would hang, so they are generous.
import { setTimeout as pause } from 'node:timers/promises';

const POLL_MS = 10;
const TIMEOUT_MS = 30_000;

// Resolves to the first truthy value of `condition`. `what` may be a function, to describe the
// state at the time-out.
export async function until(what, condition) {
  const deadline = Date.now() + TIMEOUT_MS;
  for (;;) {
    const value = await condition();
    if (value) return value;
    if (Date.now() > deadline) {
      throw new Error(`timed out waiting for ${typeof what === 'function' ? what() : what}`);
    }
    await pause(POLL_MS);
  }
}
