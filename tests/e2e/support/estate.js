// The estate's tools, as a viewer uses them.
import assert from 'node:assert/strict';

import { postLlsd, request } from './http.js';
import { nmv, text } from './viewer.js';
import { until } from './wait.js';

export const bytes = (words) => nmv.Utils.StringToBuffer(`${words}`);
export const uuid = (id) => new nmv.UUID(`${id}`);

// Sends an EstateOwnerMessage, or a GodlikeMessage.
export function command(viewer, method, parameters = [], name = 'EstateOwnerMessage') {
  const none = nmv.UUID.zero();
  return viewer.send(name, {
    AgentData: { TransactionID: none },
    MethodData: { Method: bytes(method), Invoice: none },
    ParamList: parameters.map((each) => ({ Parameter: bytes(each) })),
  });
}

// Without a body it is a GET.
export async function callCapability(viewer, name, body) {
  const url = await viewer.region.caps.getCapability(name);
  return body === undefined ? request(url) : postLlsd(url, body);
}

export const alertsOf = (viewer) =>
  [...viewer.received('AlertMessage'), ...viewer.received('AgentAlertMessage')].map((alert) =>
    text(alert.AlertData.Message),
  );

// Does something, and resolves once the viewer is shown a new alert that matches.
export async function alerted(viewer, pattern, act) {
  const count = () => alertsOf(viewer).filter((alert) => pattern.test(alert)).length;
  const earlier = count();
  await act();
  await until(() => `${pattern} among ${alertsOf(viewer).join(' | ')}`, () => count() > earlier);
}

const replies = (viewer, method) =>
  viewer.received('EstateOwnerMessage').filter((it) => text(it.MethodData.Method) === method);

// All that the viewer sent earlier has been dealt with when this resolves. `lists` has the ids by
// each list's code, and `packets` the number of ids in each message.
export async function estateOf(viewer) {
  const invoice = nmv.UUID.random();
  await viewer.send('EstateOwnerMessage', {
    AgentData: { TransactionID: invoice },
    MethodData: { Method: bytes('getinfo'), Invoice: invoice },
    ParamList: [],
  });
  await viewer.ask('EconomyDataRequest', {}, 'EconomyData');
  await viewer.ask('RequestRegionInfo', {}, 'RegionInfo');
  const own = (method) =>
    replies(viewer, method)
      .filter((it) => it.MethodData.Invoice.equals(invoice))
      .map((it) => it.ParamList.map((each) => each.Parameter));
  const info = await until('the estate', () => own('estateupdateinfo')[0]?.map(text));
  const lists = {};
  const packets = {};
  for (const [, code, ...rest] of own('setaccess')) {
    const ids = rest.slice(4).map((id) => new nmv.UUID(id, 0).toString());
    assert.equal(Number(text(rest[Math.log2(text(code))])), ids.length);
    (lists[text(code)] ??= []).push(...ids);
    (packets[text(code)] ??= []).push(ids.length);
  }
  return { owner: info[1], flags: Number(info[3]), covenant: info[6], lists, packets };
}

export async function godMode(viewer, Godlike = true) {
  const RequestBlock = { Godlike, Token: nmv.UUID.zero() };
  const grant = await viewer.ask('RequestGodlikePowers', { RequestBlock }, 'GrantGodlikePowers');
  return grant.GrantData.GodLevel;
}
