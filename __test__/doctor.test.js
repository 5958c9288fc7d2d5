// What doctor says of shared transcripts, and of settings that go round the guard.
// gateway/doctor.test.js runs the fixes on the real host.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { json } from './support/command.js';
import { home, skip } from './support/installer.js';
import { merge, pluginSettings, root, world, write, writeScript } from './support/world.js';

const listed = (...allowFrom) => ({ channels: { telegram: { dmPolicy: 'allowlist', allowFrom } } });
const alone = { commands: { ownerAllowFrom: ['telegram:1'] }, ...listed('1') };
const shared = merge(alone, listed('1', '2', '3'));
const family = { ...shared, session: { dmScope: 'per-channel-peer' } };
const noOwner = { commands: { ownerAllowFrom: [] } };
const pairing = { channels: { telegram: { dmPolicy: 'pairing', allowFrom: [] } } };
const room = { channels: { telegram: { groups: { '-5': {} } } } };
const plugins = (entries) => ({ plugins: { entries } });

const ourHooks = (hooks) => plugins({ 'intent-context': { hooks } });
const remember = (value) => ({ memory: { search: { rememberAcrossConversations: value } } });
const forgetful = remember(false);
const links = (...ids) => ({ session: { identityLinks: { ann: ids } } });
const elevated = (...ids) => ({ tools: { elevated: { allowFrom: { telegram: ids } } } });
const commanders = (allowFrom) => ({ commands: { allowFrom } });
const extraFiles = (entry) => ({
  hooks: { internal: { entries: { 'bootstrap-extra-files': entry } } },
});
const bound = (id, more, kind = 'direct') => ({
  bindings: [{ agentId: 'main', match: { channel: 'telegram', peer: { kind, id } }, ...more }],
});
const onMain = { session: { dmScope: 'main' } };
const files = {
  'memory/contacts/bo.md': '---\nid: telegram:2\nidentities: [slack:U2]\n---\n',
  'memory/contacts/cy.md': '---\nid: telegram:3\n---\n',
};

/** Each finding of `checks` as "problem|note: message -> fix". */
async function findings(t, configs, checks = ['transcripts', 'bypasses']) {
  await world(t, { routes: ['plugin'], config: configs.reduce(merge), files });
  return json('doctor')
    .findings.filter(({ check }) => checks.includes(check))
    .map(({ problem, message, fix }) => `${problem ? 'problem' : 'note'}: ${message} -> ${fix}`);
}

/** Settings that matter only where others reach the agent, and what doctor says of each. */
const risks = {
  'one global session': [{ session: { scope: 'global' } }, /^problem: session\.scope .*unset/],
  'recall across conversations': [remember(true), /^problem: memory\..*false && .* memory index$/],
  'the same for one agent': [
    { agents: { entries: { main: remember(true) } } },
    /^problem: agents\.entries\.main\.memory\.search\.remember/,
  ],
  'an owner linked to somebody else': [
    merge(links('telegram:1', '2'), { session: { dmScope: 'per-peer' } }),
    /^problem: .*an owner with somebody who is not one.*telegram:1, telegram:2/,
  ],
  'two profiles linked': [
    merge(links('telegram:2', 'telegram:3'), { session: { dmScope: 'per-channel-peer' } }),
    /^problem: .*joins two profiles under 'ann'/,
  ],
  'a link that shares nothing yet': [links('telegram:1', 'slack:U9'), /^note: .*can give them one/],
  'chat commands for everybody': [
    commanders({ '*': ['*'] }),
    /^note: commands\.allowFrom\.\* lets.*\/allowlist.*\["1"\]/,
  ],
  'leave to quit the sandbox': [elevated('id:1', 2), /^problem: .*outside its sandbox.*\["1"\]/],
  'extra files from memory': [
    extraFiles({ paths: ['docs/AGENTS.md', './memory/*/USER.md', '**/SOUL.md'] }),
    /^problem: .*: \.\/memory\/\*\/USER\.md, \*\*\/SOUL\.md -> .*paths.*\["docs\/AGENTS\.md"\]/,
  ],
  "the wiki's digest": [
    plugins({ 'memory-wiki': { config: { context: { includeCompiledDigestPrompt: true } } } }),
    /^problem: memory-wiki adds/,
  ],
  "LanceDB's recall": [
    { plugins: { slots: { memory: 'memory-lancedb' } } },
    /^problem: memory-lancedb adds.*autoRecall false$/,
  ],
  'another memory plugin': [{ plugins: { slots: { memory: 'mine' } } }, /^note: .*memory is mine/],
  'a context engine': [
    { plugins: { slots: { contextEngine: 'mine' } } },
    /^note: .*Engine is mine/,
  ],
  'a limit for all hooks': [ourHooks({ timeoutMs: 60_000 }), /^problem: .*hooks\.timeoutMs can/],
  'a short limit for one hook': [
    ourHooks({ timeouts: { before_prompt_build: 100 } }),
    /^problem: .*timeouts\.before_prompt_build can/,
  ],
};

/** A config in parts, and the findings that it must give. */
const cases = {
  'others on the unset scope': [
    [shared],
    /^problem: session\.dmScope is unset.*turned away.* install$/,
    /^note: .*rememberAcrossConversations is on.* install$/,
  ],
  'pairing on the unset scope': [[alone, pairing], /^note: .*whom you pair.*turned away/],
  'no owner, so nobody is turned away': [
    [shared, noOwner, forgetful],
    /^problem: session\.dmScope is unset.*can repeat.* install$/,
  ],
  'the guard off, so nobody is turned away': [
    [shared, pluginSettings({ guard: { enabled: false } }), elevated('*')],
    /^problem: session\.dmScope is unset.*can repeat/,
  ],
  'one person with two ids and no owner': [
    [listed('2'), { channels: { slack: { dmPolicy: 'allowlist', allowFrom: ['U2'] } } }, forgetful],
  ],
  'an explicit main': [
    [shared, onMain],
    /^note: session\.dmScope is "main".*private notes.*unset session\.dmScope && .* install$/,
    /^note: .*rememberAcrossConversations is on.*false && /,
  ],
  'a binding that separates everybody': [
    [shared, bound('*', { session: { dmScope: 'per-peer' } })],
  ],
  'somebody else bound to main': [
    [family, bound('2', onMain)],
    /^note: bindings\[0\] puts telegram:2 on the main session of main/,
  ],
  'somebody who may be paired, bound to main': [
    [family, pairing, bound('9', onMain)],
    /^note: bindings\[0\] puts telegram:9/,
  ],
  "somebody alone on another agent's main": [[family, bound('2', { ...onMain, agentId: 'pax' })]],
  'the owner bound to main': [[family, bound('1', onMain)]],
  'rooms on main': [
    [alone, room, { session: { groupScope: 'main' } }],
    /^note: session\.groupScope is "main": rooms share/,
  ],
  'one room bound to main': [
    [alone, room, bound('-5', { session: { groupScope: 'main' } }, 'group')],
    /^note: bindings\[0\]\.session\.groupScope/,
  ],
  "the owner's own room on main": [
    [
      alone,
      room,
      { session: { groupScope: 'main' } },
      pluginSettings({ ownerRooms: ['telegram:-5'] }),
    ],
  ],
  'a risk where only a room reaches the agent': [[alone, room, elevated('*')], /^problem: tools/],
  'a risk where only pairing does': [[family, pairing, elevated('*')], /^note: tools/],
  'the shell for others': [
    [family, elevated('*'), commanders({ telegram: [1, 2] }), { commands: { bash: true } }],
    /^note: commands\.allowFrom\.telegram/,
    /^problem: tools\.elevated\.allowFrom\.telegram .*\/bash/,
  ],
  'settings that the host keeps for owners, or that do no harm': [
    [
      family,
      { commands: { bash: true, config: true, debug: true, mcp: true } },
      commanders({ telegram: ['1'], '*': ['telegram:1'] }),
      elevated(1),
      links('telegram:2', 'slack:U2'),
      extraFiles({ paths: ['packages/*/AGENTS.md'], files: ['memory/USER.md'] }),
      ourHooks({ timeouts: { before_prompt_build: 90_000, agent_end: 5 } }),
    ],
  ],
  "every risk at once, on a sole user's gateway": [
    [alone, ...Object.values(risks).map(([config]) => config)],
  ],
};
for (const [name, [config, finding]] of Object.entries(risks))
  cases[name] = [[family, config], finding];

for (const [name, [configs, ...expected]] of Object.entries(cases)) {
  test(name, async (t) => {
    const found = await findings(t, configs);
    assert.equal(found.length, expected.length, found.join('\n'));
    expected.forEach((pattern, at) => assert.match(found[at], pattern));
  });
}

test('with no owner, doctor says that only profiles are guarded', async (t) => {
  assert.match(
    String(await findings(t, [family, noOwner], ['owner'])),
    /only profiles are guarded/,
  );
});

for (const [config, isTurnedAway] of [
  [family, true],
  [alone, false],
]) {
  test(`with hooks off, doctor says that ${isTurnedAway ? 'others are' : 'nobody is'} turned away`, async (t) => {
    const [found] = await findings(
      t,
      [config, { hooks: { internal: { enabled: false } } }],
      ['hooks'],
    );
    assert.equal(/turned away, because USER\.md/.test(found), isTurnedAway, found);
  });
}

test('doctor names a bad entry of a circle', async (t) => {
  const circles = { family: ['telegram:2', 'Cy'] };
  const found = await findings(t, [family, pluginSettings({ circles })], ['settings']);
  assert.equal(found.length, 1);
  assert.match(found[0], /^problem: .*config\.circles\.family\[1\] must be a channel:id/);
});

test('a policy that hides our tools is named, with the list that must change', async (t) => {
  const sandbox = (mode) => ({ agents: { defaults: { sandbox: { mode } } } });
  const allowed = { tools: { sandbox: { tools: { alsoAllow: ['web_search'] } } } };
  for (const [configs, expected] of [
    [[{ tools: { profile: 'coding' } }], /^$/],
    [[sandbox('all'), allowed], /^problem: the sandbox .*'\["web_search","intent-context"\]'$/],
    [[sandbox('non-main')], /^note: outside the main session, .*tools.sandbox.tools.alsoAllow/],
    [[{ tools: { deny: ['intent_*'] } }], /^note: tools.deny hides intent_create, intent_update, /],
  ]) {
    assert.match((await findings(t, configs, ['tools'])).join(), expected);
  }
});

test('doctor says when the host is newer than any that was tested', { skip }, (t) => {
  const my = home(t);
  const noted = () => {
    const { findings } = JSON.parse(my.run(['doctor', '--json']).stdout);
    const found = findings.find(({ check }) => check === 'version');
    assert.ok(!found?.problem);
    return found && /^OpenClaw (\S+) is newer than/.exec(found.message)[1];
  };
  const byConfig = (lastTouchedVersion) => {
    my.configure({ meta: { lastTouchedVersion } });
    return noted();
  };
  const { openclawVersion } = JSON.parse(fs.readFileSync(`${root}/package.json`)).openclaw.build;
  for (const version of [openclawVersion, `${openclawVersion}-1`, '2026.8.30', 'dev', 7])
    assert.equal(byConfig(version), undefined, version);
  for (const version of [`${openclawVersion}0`, '2100.1.1-beta.2'])
    assert.equal(byConfig(version), version);

  // As npm installs it. The program on the PATH counts for more than whichever wrote the config.
  writeScript(my.at('lib/openclaw.mjs'));
  fs.rmSync(my.at('bin/openclaw'));
  fs.symlinkSync('../lib/openclaw.mjs', my.at('bin/openclaw'));
  const byPackage = (version) => {
    write(my.at('lib/package.json'), JSON.stringify({ name: 'openclaw', version }));
    return noted();
  };
  assert.deepEqual([openclawVersion, '2101.1.1'].map(byPackage), [undefined, '2101.1.1']);
});
