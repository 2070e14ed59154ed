// What a viewer shows behind its login fields.
import { byId } from './dom.js';
import { worldMap } from './map.js';
import { census, openWorld } from './world.js';

const world = await openWorld();
byId('heading').textContent = world.name;
byId('census').textContent = census(world);
byId('map').append(worldMap(world.regions));
