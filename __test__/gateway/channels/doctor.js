// `clawbrief doctor` in a gateway's HOME, without the host's slow command line.
import { spawnSync } from 'node:child_process';
import { BIN } from '../../support/command.js';

export function findingsOf(gw, check) {
  const options = { env: gw.env, cwd: gw.home, encoding: 'utf8' };
  const { stdout } = spawnSync(process.execPath, [BIN, 'doctor', '--json'], options);
  return JSON.parse(stdout).findings.filter((finding) => finding.check === check);
}
