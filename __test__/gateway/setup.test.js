// From a fresh HOME to a household that is recognised: `bash install.sh` and its questions in a
// real terminal, with no file written by hand.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { packedFiles } from '../support/package.js';
import { DOWN, inTerminal } from '../support/terminal.js';
import { root, writeScript } from '../support/world.js';
import { ENTRY, start, told } from './rig.js';

const PEOPLE = { Marit: 1001, Teo: 1002, Gran: 1003, Ines: 1004 };
const KITCHEN = -100200;
const GARDEN = -100300;
const NEIGHBOUR = 1005;

/**
 * The folder of `install.sh`. Its `cargo` hands over the addon that is already built, since
 * routes/clone.test.js covers compiling.
 */
function checkout(gw) {
  const folder = path.join(gw.home, 'clawbrief');
  for (const file of [...packedFiles(), 'install.sh', 'scripts/build.js'])
    fs.cpSync(path.join(root, file), path.join(folder, file));
  const library = path.join(gw.home, 'libclawbrief.so');
  fs.renameSync(path.join(folder, fs.readdirSync(folder).find(isAddon)), library);
  const built = { target: { kind: ['cdylib'] }, filenames: [library], out_dir: gw.home };
  const bin = path.join(gw.home, 'bin');
  writeScript(path.join(bin, 'cargo'), `echo '${JSON.stringify(built)}'`);
  writeScript(path.join(bin, 'rustc'));
  writeScript(path.join(bin, 'openclaw'), `exec '${process.execPath}' '${ENTRY}' "$@"`);
  gw.env.PATH = `${bin}:${gw.env.PATH}`;
  return folder;
}

const isAddon = (name) => name.endsWith(`-${process.arch}-gnu.node`);

test('a household is set up by answering questions', async (t) => {
  const telegram = { dmPolicy: 'allowlist', allowFrom: Object.values(PEOPLE).map(String) };
  const groups = { [KITCHEN]: { requireMention: false } };
  const gw = await start({
    config: { channels: { telegram: { ...telegram, groups } } },
    boot: false,
  });
  t.after(() => gw.stop());
  const toldIn = async (chat, sender, options) =>
    told(await gw.turn(() => gw.group(chat, sender, 'hello', options)));
  const namesIn = (text) =>
    [...text.matchAll(/^# (Marit|Teo|Gran|Ines)$/gm)].map(([, name]) => name);

  const installer = inTerminal(t, 'bash install.sh', { cwd: checkout(gw), env: gw.env });
  await installer.answer(
    [/Set up your household now/, ''],
    [/Which of these is you[^]*none for now/, DOWN],
    [/name of the owner, telegram:1001/, 'Marit'],
    ...['Teo', 'Gran', 'Ines'].flatMap((name) => [
      [new RegExp(`name of telegram:${PEOPLE[name]}`), name],
      [new RegExp(`circles of ${name}`), 'family'],
    ]),
    [/anybody else/, ''],
    [/name of the room telegram:-100200/, 'Kitchen'],
    [/circles of Kitchen/, 'family'],
    [/any other room/, ''],
    [/any other folder/, ''],
    [/Download it now/, 'n'],
  );
  const { code, text } = await installer.end();
  assert.equal(code, 0, text);
  assert.doesNotMatch(text, /did not work|^problem|`clawbrief |hooks enable|No owner is known/m);
  assert.match(text, /When Teo writes\n[^]*# Teo[^]*Now run\n {2}openclaw gateway restart\n$/);
  fs.rmSync(path.join(gw.home, 'clawbrief'), { recursive: true });
  await gw.boot();

  await t.test('each of four people gets their own profile, and the room its file', async () => {
    for (const [name, id] of Object.entries(PEOPLE))
      assert.deepEqual(namesIn(await toldIn(id, id)), [name]);
    const inRoom = await toldIn(KITCHEN, PEOPLE.Gran);
    assert.match(inRoom, /# Kitchen/);
    assert.deepEqual(namesIn(inRoom), ['Gran']);
    const { commands, bindings, plugins } = gw.savedConfig();
    assert.deepEqual(commands.ownerAllowFrom, ['telegram:1001']);
    assert.equal(bindings[0].match.peer.id, '1001');
    assert.equal(plugins.entries['intent-context'].config.circles.family.length, 4);
  });

  await t.test('openclaw brief setup then asks only about newcomers', async () => {
    await gw.turn(() => gw.group(KITCHEN, NEIGHBOUR, '/brief'));
    await toldIn(GARDEN, PEOPLE.Teo);
    // The host's own list of sessions must be enough, as it is for chats from before the install.
    fs.rmSync(path.join(gw.stateDir, 'clawbrief/senders/rooms.json'));
    const again = inTerminal(t, 'openclaw brief setup', { cwd: gw.home, env: gw.env });
    await again.answer(
      [/name of telegram:1005/, 'Olle'],
      [/circles of Olle/, ''],
      [/anybody else/, ''],
      [/name of the room telegram:-100300/, 'Garden'],
      [/circles of Garden/, ''],
      [/any other room/, 'telegram:-100300:topic:7'],
      [/name of the room telegram:-100300:topic:7/, 'Roses'],
      [/any other room/, ''],
      [/any other folder/, ''],
      [/Download it now/, 'n'],
    );
    assert.equal((await again.end()).code, 0);
  });

  await t.test("a topic gets its own file after its room's", async () => {
    assert.match(await toldIn(GARDEN, NEIGHBOUR, { topic: 7 }), /# Garden[^]*# Roses[^]*# Olle/);
    assert.doesNotMatch(await toldIn(GARDEN, NEIGHBOUR, { topic: 8 }), /Roses/);
  });
});
