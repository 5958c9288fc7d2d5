// `count` people, with ids from `first`, speak in `room` at once.
import { StandIn } from '../../examples/host.js';

const { room, first, count } = JSON.parse(process.argv[2]);
const host = new StandIn({ config: {}, routes: ['hooks'] });
const ids = Array.from({ length: count }, (_, n) => String(first + n));
await Promise.all(ids.map((from) => host.received({ room, from })));
