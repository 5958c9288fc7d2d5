// Breaks a working install in each way that doctor knows, and mends it with the fix as printed, on
// the host's real command.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { after, before, test } from 'node:test';
import { addonNames } from '../../handler.js';
import { BIN } from '../support/command.js';
import { profiles, writeScript } from '../support/world.js';
import { ENTRY, install, start } from './rig.js';

let gw;
const at = (name) => path.join(gw.stateDir, name);
const shell = (line) =>
  spawnSync('sh', ['-c', line], {
    env: { ...gw.env, PATH: `${at('bin')}:${gw.env.PATH}` },
    encoding: 'utf8',
  });
const plugin = (entry) => ({ plugins: { entries: { 'intent-context': entry } } });

/** Makes the store one notification, with `fields`. */
function storeOne(fields) {
  const action = { type: 'notify', channel: 'telegram', target: '1' };
  const intent = { id: "it's", description: 'Kiln', action, ...fields };
  gw.write('intents/pending.json', JSON.stringify([intent]));
}

before(async () => {
  gw = await start({
    boot: false,
    config: {
      commands: { ownerAllowFrom: ['telegram:1'] },
      session: { dmScope: 'per-channel-peer' },
    },
    setup(rig) {
      install(rig);
      rig.write('workspace/memory/.clawvault.json', '{}');
      rig.write('workspace/memory/groups/telegram--5.md', 'A room.');
      rig.write('workspace/memory/contacts/ann.md', '---\nid: telegram:1\n---\n');
      for (const [name, script] of Object.entries({ openclaw: ENTRY, clawbrief: BIN }))
        writeScript(path.join(rig.stateDir, 'bin', name), `exec node '${script}' "$@"`);
    },
  });
});
after(() => gw?.stop());

function doctor() {
  const { status, stdout } = shell('clawbrief doctor --json');
  // Its fix needs a network. model.test.js follows it.
  return { status, findings: JSON.parse(stdout).findings.filter(({ check }) => check !== 'model') };
}

/**
 * How to break it, what doctor must say and, where the fix is not a command, how a person would
 * follow it.
 */
const faults = {
  'a damaged addon': [
    () => gw.write(`hooks/profile-injector/${addonNames()[0]}`, 'junk'),
    /addon .* does not load/,
  ],
  'a disabled hook': [
    () => gw.configure(profiles({ enabled: false })),
    /hook profile-injector is not enabled/,
  ],
  'an older copy': [
    () =>
      ['HOOK.md', 'handler.js'].forEach((name) =>
        gw.write(`hooks/profile-injector.old/${name}`, '---\nname: profile-injector\n---\n'),
      ),
    /older profile-injector, from .*profile-injector\.old/,
  ],
  'no permission': [
    () => gw.configure(plugin({ hooks: { allowConversationAccess: false } })),
    /allowConversationAccess/,
  ],
  'no owner': [
    () => gw.configure({ commands: { ownerAllowFrom: [] } }),
    /no owner/,
    (fix) => shell(/`([^`]+)`$/.exec(fix)[1].replace('<your name> <your id>', 'ann telegram:1')),
  ],
  'a bad setting': [
    () => gw.configure(profiles({ groupInclusion: { maxContacts: 500 } })),
    /maxContacts must be/,
  ],
  'a read-only folder': [
    () => fs.chmodSync(at('workspace/memory/groups'), 0o555),
    /groups is not writable/,
  ],
  'a collision': [
    () =>
      gw.write(
        'workspace/memory/contacts/twin.md',
        '---\nid: telegram:2\nidentities: [telegram:1]\n---\n',
      ),
    /collision: telegram:1 is claimed by .*ann\.md, .*twin\.md/,
    () => shell('clawbrief unlink telegram:1'),
  ],
  'an unreadable profile': [
    () => gw.write('workspace/memory/contacts/bob.md', '---\nid: "telegram:3\n---\n'),
    /bob\.md, line 2: a quote is not closed/,
    (fix) => gw.write(/edit (.*) at line 2/.exec(fix)[1], '---\nid: "telegram:3"\n---\n'),
  ],
  'an unreadable store': [
    () => gw.write('intents/pending.json', '[{'),
    /pending\.json/,
    (fix) => gw.write(/correct (.*?),/.exec(fix)[1], '[]'),
  ],
  'a damaged checkpoint': [
    () => gw.write('workspace/memory/.clawvault/last-checkpoint.json', '{'),
    /last-checkpoint\.json/,
  ],
  'a failed send': [
    () => storeOne({ status: 'failed', last_error: 'refused' }),
    /has failed: refused/,
  ],
  'a doubtful send': [
    () => storeOne({ status: 'failed', doubtful: true, last_error: 'timed out' }),
    /in doubt/,
  ],
  'a past failure': [
    () =>
      storeOne({
        status: 'completed',
        completion_result: 'Failed to send notification: timed out',
      }),
    /past failure/,
  ],
  'a shared transcript': [
    () => gw.configure({ session: { dmScope: undefined } }),
    /all but the owners are turned away/,
  ],
  'a new owner': [
    () => gw.configure({ commands: { ownerAllowFrom: ['telegram:1', 'telegram:4'] } }),
    /no longer fit the owners/,
  ],
};

const bound = (id, more) => ({
  agentId: 'main',
  match: { channel: 'telegram', peer: { kind: 'direct', id } },
  ...more,
});

/**
 * Settings that share a transcript or go round the guard, and what doctor must say of each. They
 * are set together, because each of the host's commands takes seconds.
 */
const risks = {
  'shared sessions': [
    () => ({
      session: {
        scope: 'global',
        groupScope: 'main',
        identityLinks: { 'Ann B. Smith': ['telegram:1', 'telegram:2'] },
      },
      bindings: [...gw.config.bindings, bound('3', { session: { dmScope: 'main' } })],
    }),
    [/"global"/, /puts telegram:3 on the main/, /groupScope/, /identityLinks/],
  ],
  'an explicit main': [() => ({ session: { dmScope: 'main' } }), [/dmScope is "main"/]],
  'ways round the guard': [
    () => ({
      agents: { entries: { main: { memory: { search: { rememberAcrossConversations: true } } } } },
      memory: { search: { provider: 'none' } },
      plugins: {
        slots: { memory: 'memory-core' },
        entries: {
          'intent-context': { hooks: { timeouts: { before_dispatch: 50 } } },
          'memory-wiki': { config: { context: { includeCompiledDigestPrompt: true } } },
        },
      },
      hooks: {
        internal: {
          entries: { 'bootstrap-extra-files': { paths: ['memory/USER.md', 'a/SOUL.md'] } },
        },
      },
      commands: { bash: true, allowFrom: { '*': ['*'] } },
      tools: { elevated: { allowFrom: { telegram: ['1', '2'] } } },
      bindings: [...gw.config.bindings, bound('5', { type: 'acp' })],
    }),
    [/remember/, /memory-wiki/, /extra-files/, /before_dispatch/, /\/allowlist/, /\/bash/, /ACP/],
  ],
};

test('a working install has no finding', () =>
  assert.deepEqual(doctor(), { status: 0, findings: [] }));

for (const [name, [damage, message, follow = shell]] of Object.entries(faults)) {
  test(name, () => {
    gw.config = gw.savedConfig();
    damage();
    const { status, findings } = doctor();
    assert.deepEqual([status, findings.length], [1, 1], JSON.stringify(findings));
    assert.match(findings[0].message, message);
    assert.ok(shell('clawbrief doctor').stdout.includes(`fix  ${findings[0].fix}\n`));
    const result = follow(findings[0].fix);
    assert.deepEqual(doctor(), { status: 0, findings: [] }, result?.stderr);
  });
}

for (const [name, [settings, messages]] of Object.entries(risks)) {
  test(name, () => {
    gw.config = gw.savedConfig();
    gw.configure(settings());
    const { findings } = doctor();
    assert.equal(findings.length, messages.length, JSON.stringify(findings));
    findings.forEach(({ message, fix }, index) => {
      assert.match(message, messages[index]);
      const { status, stdout, stderr } = shell(fix);
      assert.equal(status, 0, `${fix}\n${stdout}${stderr}`);
    });
    assert.deepEqual(doctor(), { status: 0, findings: [] });
  });
}
