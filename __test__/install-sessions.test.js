// How the installer gives each person a session of their own, with a stand-in for the host's
// commands. gateway/routes/ has the real host, and its real router.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { describe, test } from 'node:test';
import { TARGET, home, skip } from './support/installer.js';
import { merge, snapshot, write } from './support/world.js';

const SEPARATE = { dmScope: 'per-channel-peer' };
const owners = (...ownerAllowFrom) => ({ commands: { ownerAllowFrom } });
const telegram = (settings) => ({ channels: { telegram: settings } });
const family = merge(owners('telegram:1'), telegram({ dmPolicy: 'open', allowFrom: ['*'] }));
const kept = (id, agentId = 'main', channel = 'telegram') => ({
  agentId,
  comment: "Added by clawbrief install, for an owner's direct chat.",
  match: { channel, peer: { kind: 'direct', id } },
  session: { dmScope: 'main' },
});
const routing = (my) => [my.config().session, my.config().bindings];
const reindexed = (my) => my.calls().flatMap((call) => call.match(/(?<=--agent ).*/) ?? []);

describe('separating sessions', { skip }, () => {
  test('keeps the owner on main, says so, reindexes, and is undone by uninstall', (t) => {
    const agents = { entries: { main: { default: true }, pax: {} } };
    const my = home(t, { ...family, agents });
    const before = my.state();
    const untouched = snapshot(my.at('.'));
    const planned = my.ok(['install', '--dry-run']);
    assert.deepEqual(snapshot(my.at('.')), untouched);

    const { changes, notes, doctor } = my.ok(['install']);
    assert.deepEqual([changes, notes], [planned.changes, planned.notes]);
    assert.ok(changes.includes('set session.dmScope to "per-channel-peer"'));
    assert.match(notes.join(), /telegram:1 keeps the main session.*what others said.*\/new/);
    assert.deepEqual(routing(my), [SEPARATE, [kept('1')]]);
    assert.deepEqual(reindexed(my), ['main', 'pax']);
    assert.ok(doctor.passed.includes('transcripts'));

    const installed = snapshot(my.at('.'));
    assert.deepEqual(my.ok(['install'], { from: my.at(TARGET) }).changes, []);
    assert.deepEqual(snapshot(my.at('.')), installed);

    assert.match(my.ok(['uninstall']).notes.join(), /shares the main session again/);
    assert.deepEqual(my.state(), before);
    assert.deepEqual(reindexed(my), ['main', 'pax', 'main', 'pax']);
  });

  test('happens only where the scope is unset and somebody else can write', (t) => {
    const listed = (...allowFrom) => telegram({ dmPolicy: 'allowlist', allowFrom });
    for (const [config, expected] of [
      [telegram({}), true],
      [listed('1', '2'), true],
      [listed('1'), false],
      [merge(listed('1', '2'), owners('telegram:1', 'telegram:2')), false],
      [telegram({ enabled: false }), false],
      [{ ...family, session: { dmScope: 'main' } }, false],
      [{ ...family, session: { dmScope: 'per-peer' } }, false],
    ]) {
      const { changes } = home(t, merge(owners('telegram:1'), config)).ok(['install', '--dry-run']);
      assert.equal(/dmScope|reindex/.test(changes.join()), expected, JSON.stringify(config));
    }
  });

  test('with no owner it keeps nobody, and later installs follow the owners', (t) => {
    const my = home(t, telegram({}));
    assert.match(my.ok(['install']).notes.join(), /nobody was kept on the main session/);
    assert.deepEqual(routing(my), [SEPARATE, undefined]);

    my.configure(owners('telegram:1'));
    assert.match(my.run(['doctor']).stdout, /no longer fit the owners.*\n.* install\n/);
    assert.match(my.ok(['install']).notes.join(), /telegram:1 moves to the main session/);
    my.configure(owners('telegram:1', 'telegram:2'));
    assert.equal(my.ok(['install']).changes.length, 1);
    assert.deepEqual(my.config().bindings, [kept('1'), kept('2')]);

    const toPax = { agentId: 'pax', match: { channel: 'telegram' } };
    my.configure({ ...owners('telegram:2'), bindings: [...my.config().bindings, toPax] });
    assert.ok(my.ok(['install']).doctor.passed.includes('transcripts'));
    assert.deepEqual(my.config().bindings, [toPax, kept('2', 'pax')]);
    assert.deepEqual(reindexed(my), ['main']);
    my.ok(['uninstall']);
    assert.deepEqual(routing(my), [undefined, [toPax]]);
  });

  test('a new owner is not bound where the user did the separating', (t) => {
    const my = home(t, { ...family, session: SEPARATE });
    my.ok(['install']);
    my.configure(owners('telegram:1', 'telegram:2'));
    assert.deepEqual(my.ok(['install']).changes, []);
    my.ok(['uninstall']);
    assert.deepEqual([routing(my), reindexed(my)], [[SEPARATE, undefined], []]);
  });

  test('install and uninstall keep what the user changed since', (t) => {
    const my = home(t, merge(family, owners('telegram:1', 'telegram:2')));
    my.ok(['install']);
    const edited = { ...kept('1'), session: SEPARATE };
    const session = { dmScope: 'per-peer', reset: { mode: 'idle' } };
    my.configure({ session, bindings: [edited, kept('2')] });
    assert.deepEqual(my.ok(['install']).changes, []);
    my.ok(['uninstall']);
    assert.deepEqual([routing(my), reindexed(my)], [[session, [edited]], ['main']]);
  });

  test("the user's bindings keep their order and their variables", (t) => {
    const peer = (id) => ({ channel: 'telegram', peer: { kind: 'direct', id } });
    const bindings = [
      { agentId: 'scout', match: peer('7') },
      { agentId: '${AGENT}', match: peer('1') },
    ];
    const my = home(t, { ...family, bindings });
    my.ok(['install'], { AGENT: 'pax' });
    assert.deepEqual(my.config().bindings, [bindings[0], kept('1', 'pax'), bindings[1]]);
    my.ok(['uninstall'], { AGENT: 'pax' });
    assert.deepEqual(my.config().bindings, bindings);
  });

  test('each owner is spelt as her channel routes her, or it says why she cannot be', (t) => {
    const everywhere = owners(
      'googlechat:users/5',
      'imessage:Ann@Example.com',
      'irc:ann!~a@example.net',
      'matrix:@Ann:example.org',
      'slack:u0ann',
      'whatsapp:1 (202) 555-0101',
    );
    const my = home(t, merge(family, everywhere));
    const { notes } = my.ok(['install']);
    assert.deepEqual(my.config().bindings, [
      kept('ann@example.com', 'main', 'imessage'),
      kept('@Ann:example.org', 'main', 'matrix'),
      kept('U0ANN', 'main', 'slack'),
      kept('+12025550101', 'main', 'whatsapp'),
    ]);
    assert.deepEqual(
      notes.flatMap((note) => note.match(/\S+(?= starts a new conversation too, because)/) ?? []),
      ['googlechat:users/5', 'irc:ann!~a@example.net'],
    );
  });

  for (const how of ['before:exit', 'after:exit', 'after:SIGINT', 'after:SIGTERM']) {
    test(`install goes back after the host's write ends ${how}`, (t) => {
      const my = home(t, family);
      const before = my.state();
      const { stderr } = my.run(['install'], { FAULT: `config patch:${how}`, FAULT_IN: 'session' });
      assert.match(stderr, /Everything is back/);
      assert.deepEqual([my.state(), reindexed(my)], [before, []]);
    });
  }

  test('a failed uninstall leaves the sessions separate', (t) => {
    const my = home(t, family);
    my.ok(['install']);
    const installed = my.state();
    const fault = { FAULT: 'config patch:after:exit', FAULT_IN: 'session' };
    assert.match(my.run(['uninstall'], fault).stderr, /Everything is back/);
    assert.deepEqual(my.state(), installed);
  });

  test('after a kill, either command still reindexes', (t) => {
    for (const [command, expected] of [
      ['install', [SEPARATE, [kept('1')]]],
      ['uninstall', [undefined, undefined]],
    ]) {
      const my = home(t, family);
      my.run(['install'], { FAULT: 'config patch:after:SIGKILL', FAULT_IN: 'session' });
      my.ok([command]);
      assert.deepEqual([routing(my), reindexed(my)], [expected, ['main']]);
    }
  });

  test('a reindex that fails, or has nothing to work on, is a note', (t) => {
    const my = home(t, family);
    assert.match(
      my.ok(['install'], { FAULT: 'memory index:before:exit' }).notes.join(),
      /until you run `openclaw memory index --agent main`.*the host said exit/,
    );
    assert.deepEqual(my.config().session, SEPARATE);
    const without = home(t, { ...family, plugins: { slots: { memory: 'none' } } });
    assert.match(without.ok(['install']).notes.join(), /memory-core plugin is off/);
    assert.deepEqual(reindexed(without), []);
  });

  test('where the host will not write an included section, the rest is installed', (t) => {
    const session = { $include: './session.json5' };
    const my = home(t, { ...family, session });
    write(my.at('.openclaw/session.json5'), '{}');
    const fault = { FAULT: 'config patch:before:Config write would flatten', FAULT_IN: 'session' };
    const { changes, notes } = my.ok(['install'], fault);
    assert.doesNotMatch([...changes, ...notes.slice(0, -1)].join(), /dmScope|main session/);
    assert.match(notes.at(-1), /by hand[^]*"id":"1"[^]*set session\.dmScope/);
    assert.deepEqual([routing(my), my.has(TARGET)], [[session, undefined], true]);
  });

  test('a record from before sessions were separated upgrades, and uninstalls', (t) => {
    for (const commands of [['uninstall'], ['install', 'uninstall']]) {
      const my = home(t, family);
      const before = my.state();
      const key = ['hooks', 'internal', 'enabled'];
      const record = {
        version: 1,
        moved: [],
        changes: [{ set: { key, from: null, to: true } }],
        namedEveryHook: false,
        linked: false,
        pluginEntry: null,
      };
      write(my.at('.openclaw/clawbrief/install/record.json'), JSON.stringify(record));
      fs.cpSync(my.release(), my.at(TARGET), { recursive: true });
      my.configure({ hooks: { internal: { enabled: true } } });
      for (const command of commands) my.ok([command]);
      assert.deepEqual(my.state(), before);
    }
  });
});
