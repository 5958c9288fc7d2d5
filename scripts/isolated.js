// How a real gateway is run: on Node 24, in a network namespace that has only loopback.
import path from 'node:path';
import { root } from './build.js';

export const gateway = path.join(root, '__test__/gateway');
export const node24 = path.join(gateway, 'node_modules/node/bin/node');

/** The arguments of `unshare` that come before the command. */
export const isolated = [
  process.getuid?.() === 0 ? '-n' : '-rn',
  'sh',
  '-c',
  'ip link set lo up && exec "$@"',
  'sh',
];
