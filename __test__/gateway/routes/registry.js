// A registry for one package: verdaccio on loopback, with no uplink.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { promisify } from 'node:util';
import { runServer } from 'verdaccio';
import { scratch } from '../../support/world.js';

/** Serves a tarball or a package's folder until test `t` ends. Returns the registry's URL. */
export async function publish(t, source) {
  const home = scratch(t);
  const packages = { '**': { access: '$all', publish: '$all' } };
  const server = await runServer({
    configPath: path.join(home, 'config.yaml'),
    storage: home,
    uplinks: {},
    packages,
    web: { enable: false },
    log: { level: 'fatal' },
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  const address = `//127.0.0.1:${server.address().port}/`;
  const args = ['publish', source, `--registry=http:${address}`, `--${address}:_authToken=anybody`];
  await promisify(execFile)('npm', args, {
    cwd: home,
    env: { HOME: home, PATH: process.env.PATH },
  });
  return `http:${address}`;
}
