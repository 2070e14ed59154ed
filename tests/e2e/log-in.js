// Logs in to a server that is already starting, sees its own avatar, and logs out.
//
//   node log-in.js URL FIRST LAST PASSWORD
import { Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

const [url, firstName, lastName, password] = process.argv.slice(2);
await until(`${url} to open`, () => fetch(`${url}healthz`).then(({ ok }) => ok, () => false));
const viewer = await Viewer.join({ url, viewers: [] }, firstName, { lastName, password });
await viewer.logOut();
process.exit();
