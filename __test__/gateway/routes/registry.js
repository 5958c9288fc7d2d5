// A registry for our packages: verdaccio on loopback, with no uplink.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { promisify } from 'node:util';
import { runServer } from 'verdaccio';
import { scratch } from '../../support/world.js';

/** Serves tarballs or packages' folders until test `t` ends. Returns the registry's URL. */
export async function publish(t, ...sources) {
  const home = scratch(t);
  const packages = { '**': { access: '$all', publish: '$all' } };
  const server = await runServer({
    configPath: path.join(home, 'config.yaml'),
    storage: home,
    uplinks: {},
    // An addon that is built for development is four times as large.
    max_body_size: '100mb',
    packages,
    web: { enable: false },
    log: { level: 'fatal' },
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  const address = `//127.0.0.1:${server.address().port}/`;
  const options = [`--registry=http:${address}`, `--${address}:_authToken=anybody`];
  const env = { HOME: home, PATH: process.env.PATH };
  for (const source of sources)
    await promisify(execFile)('npm', ['publish', source, ...options], { cwd: home, env });
  return `http:${address}`;
}
