// A stand-in for the `openclaw` commands that the installer runs, for failures that the real host
// cannot be asked for. FAULT is "<command>:<before|after>:<how>", where how is a signal, which goes
// to the installer, or else what the host says as it fails. It strikes once, or with FAULT_STAYS on
// that call and on all that follow. With FAULT_IN it strikes only a patch of that section.
import fs from 'node:fs';
import path from 'node:path';

const args = process.argv.slice(2);
const command = args.slice(0, 2).join(' ');
const inHome = (name) => path.resolve(process.env.HOME, name);
const stateDir = process.env.OPENCLAW_STATE_DIR ?? '.openclaw';
const file = inHome(process.env.OPENCLAW_CONFIG_PATH ?? `${stateDir}/openclaw.json`);
const calls = inHome('calls');
const struck = inHome('struck');
const config = fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, 'utf8')) : {};
const input = command === 'config patch' ? JSON.parse(fs.readFileSync(0, 'utf8')) : undefined;
fs.appendFileSync(calls, `${command === 'memory index' ? args.join(' ') : command}\n`);

function fault(when) {
  const [at, moment, how] = (process.env.FAULT ?? '').split(':');
  if (process.env.FAULT_IN && input?.[process.env.FAULT_IN] === undefined) return;
  const isDue = fs.existsSync(struck) ? process.env.FAULT_STAYS : at === command && moment === when;
  if (!isDue) return;
  fs.writeFileSync(struck, '');
  if (how.startsWith('SIG')) process.kill(process.ppid, how);
  // Ctrl-C reaches both processes; a service manager signals the installer alone.
  if (how === 'SIGTERM') return;
  console.error(`the host said ${how}`);
  process.exit(1);
}

function patched(base, patch) {
  if (!patch || typeof patch !== 'object' || Array.isArray(patch)) return patch;
  const result = { ...base };
  for (const [key, value] of Object.entries(patch)) result[key] = patched(base?.[key], value);
  return Object.fromEntries(Object.entries(result).filter(([, value]) => value !== null));
}

fault('before');
if (command === 'config patch') fs.writeFileSync(file, JSON.stringify(patched(config, input)));
if (command === 'hooks list')
  console.log(JSON.stringify({ hooks: [{ name: 'boot-md' }, { name: 'opt-in', disabled: true }] }));
if (command === 'plugins uninstall') {
  config.plugins.entries['intent-context'] = { enabled: false };
  config.plugins.load.paths = config.plugins.load.paths.filter(
    (folder) => !folder.endsWith('profile-injector'),
  );
  config.plugins.allow &&= config.plugins.allow.filter((id) => id !== 'intent-context');
  fs.writeFileSync(file, JSON.stringify(config));
}
fault('after');
