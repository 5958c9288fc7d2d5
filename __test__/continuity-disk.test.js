// Crash notices, recaps and forgetting on a disk that refuses writes and then recovers.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { clawbrief } from './support/command.js';
import { NAMESPACE, UNPRIVILEGED, confined } from './support/confined.js';
import { fallsAsleep, ownDisk, run } from './support/disk.js';
import { OWNER } from './support/household.js';
import { GUEST, LAST, ROOM, contents, elsewhere, onDisk, vaultWorld } from './support/vault.js';
import { canaries } from './support/world.js';

const KILL = { signal: 'SIGKILL' };
const CRASHED = /The gateway crashed/;
/**
 * Shell commands that make `disk` refuse writes, and take them again. A gateway in another process
 * can run them too.
 */
const FAULTS = {
  full: (disk) => [`! head -c 2000000 /dev/zero > '${disk}/filler'`, `rm '${disk}/filler'`],
  'out of inodes': (disk) => [
    `mount -o remount,nr_inodes=$(df --output=iused '${disk}' | tail -1 | tr -d ' ') '${disk}' && ! touch '${disk}/filler'`,
    `mount -o remount,nr_inodes=9999 '${disk}'`,
  ],
  'read-only': (disk) => ['ro', 'rw'].map((how) => `mount -o remount,bind,${how} '${disk}'`),
};

/**
 * A stopped world on a disk of its own. `life` runs a gateway in another process, whose script can
 * `fail()` and `mend()` too.
 */
async function faulty(t, fault) {
  const commands = FAULTS[fault](ownDisk());
  const host = await vaultWorld(t);
  await host.stop();
  const [fail, mend] = commands.map((command) => () => run('sh', '-c', command));
  const tools = `
    const { execSync } = await import('node:child_process');
    const [fail, mend] = ${JSON.stringify(commands)}.map((command) => () => execSync(command, { stdio: 'pipe' }));
    const [OWNER, GUEST] = [{ from: '${OWNER.from}' }, { from: '${GUEST}' }]`;
  const life = (script, ending) =>
    elsewhere(host, `${tools}; await host.start(); ${script}`, ending);
  /** What the next gateway tells `who` first. */
  async function next(who = OWNER) {
    const { told } = await (await host.start()).turn(who);
    await host.stop();
    return told;
  }
  return { host, fail, mend, life, next };
}

for (const fault of Object.keys(FAULTS)) {
  confined(
    `a crash is told once, whatever becomes of a gateway that starts on a disk that is ${fault}`,
    NAMESPACE,
    async (t) => {
      const { host, fail, mend, life, next } = await faulty(t, fault);
      const tell = `if (!${CRASHED}.test((await host.turn(OWNER)).told)) throw new Error('not told')`;
      for (const [script, ending, isOwed] of [
        ['await host.stop(); mend()', KILL, true],
        ['await host.turn(GUEST); mend()', KILL, true],
        ['mend(); await host.stop()', KILL, true],
        [`${tell}; mend(); await host.stop()`, KILL, false],
        [`${tell}; mend(); await host.turn(GUEST)`, {}, false],
        [`${tell}; mend(); await host.turn(GUEST)`, KILL, true],
      ]) {
        await life('', KILL);
        // The record of an earlier crash expires just as the new one cannot be written.
        const record = host.at('../clawbrief/continuity/crash.json');
        if (fs.existsSync(record)) fs.utimesSync(record, 1e9, 1e9);
        fail();
        await life(script, ending);
        assert.equal(CRASHED.test(await next()), isOwed, script);
        assert.doesNotMatch(await next(), CRASHED, script);
      }
      await life('', KILL);
      fail();
      await elsewhere(host, `const OWNER = { from: '${OWNER.from}' }; ${tell}`);
      mend();
      assert.match(await next(), CRASHED, 'a command that is no gateway found it first');
    },
  );

  confined(
    `a gateway that starts on a disk that is ${fault} still tells its crash from its stop`,
    NAMESPACE,
    async (t) => {
      const { fail, life, next } = await faulty(t, fault);
      for (const [script, crashed] of [
        ['mend(); await host.turn(GUEST)', true],
        ['mend(); await host.turn(GUEST); await host.stop()', false],
        ['await host.stop(); mend(); await host.turn(GUEST)', false],
        ...(fault === 'full' ? [['mend()', true]] : []),
      ]) {
        fail();
        await life(script, KILL);
        assert.equal(CRASHED.test(await next()), crashed, script);
      }
    },
  );

  confined(
    `a recap and its reset are saved by any later turn or stop, once the disk is no longer ${fault}`,
    NAMESPACE,
    async (t) => {
      const { host, fail, life, next } = await faulty(t, fault);
      for (const [n, [script, ending]] of [
        ['await host.turn(GUEST); await host.stop()', KILL],
        ['await host.turn(GUEST)', KILL],
        ['await host.stop()', KILL],
        ['', {}],
        ['', { code: 1 }],
      ].entries()) {
        const who = { ...OWNER, key: `agent:main:talk${n}` };
        fail();
        await life(
          `await host.turn(${JSON.stringify({ ...who, text: `CANARY-${n}` })}); await host.reset(${JSON.stringify(who)}); mend(); ${script}`,
          ending,
        );
        const told = await next(who);
        assert.deepEqual(canaries(told), [`${n}`], script);
        if (script.includes('stop') || !(ending.signal ?? ending.code))
          assert.match(told, /before \/new/, script);
        assert.equal(host.list('../clawbrief/continuity/resets').length, n + 1, script);
      }
    },
  );

  confined(`forget reaches what was said while the disk was ${fault}`, NAMESPACE, async (t) => {
    const { host, fail, mend } = await faulty(t, fault);
    const chats = [{ from: GUEST }, { from: GUEST, room: ROOM }];
    for (const [n, then] of [
      () => {},
      () => host.turn({ ...OWNER, key: 'agent:main:other' }),
      () => host.stop(),
    ].entries()) {
      await host.turn({ ...OWNER, room: ROOM, text: 'CANARY-KEPT' });
      fail();
      await host.start();
      for (const who of chats) await host.turn({ ...who, text: 'CANARY-SECRET' });
      if (fault === 'full' && n === 0) {
        assert.equal(clawbrief('forget', `telegram:${GUEST}`, '--yes').status, 0);
        mend();
      } else {
        if (n === 0)
          assert.match(
            clawbrief('forget', `telegram:${GUEST}`, '--yes').stdout,
            /Not all of it is removed/,
          );
        mend();
        assert.equal(clawbrief('forget', `telegram:${GUEST}`, '--yes').status, 0);
      }
      await then();
      await host.turn({ from: GUEST, text: 'CANARY-SINCE' });
      for (const who of chats) await host.reset(who);
      assert.deepEqual(canaries(await host.prompt(chats[0])), ['SINCE']);
      assert.deepEqual(
        [...new Set(canaries(await host.prompt({ ...OWNER, room: ROOM })))],
        ['KEPT'],
      );
      await host.stop();
      assert.doesNotMatch(onDisk(host), /SECRET/);
      clawbrief('forget', `telegram:${GUEST}`, '--yes');
    }
    assert.equal(host.logged(/could not be saved were dropped/).length, 1);
  });
}

confined(
  'a checkpoint that a full disk refuses is logged and leaves the last one whole, and waiting for room costs no idle time',
  NAMESPACE,
  async (t) => {
    const { host, fail, mend, life } = await faulty(t, 'full');
    await life(
      "await host.turn({ ...OWNER, text: 'Mend the first fence' }); await host.reset(OWNER)",
      KILL,
    );
    const before = contents(host.at('memory'));
    fail();
    await host.start();
    await host.turn({ ...OWNER, text: 'Mend the second fence' });
    await host.reset(OWNER);
    assert.equal(host.logged(/Auto-checkpoint failed.*No space left/).length, 1);
    assert.deepEqual(contents(host.at('memory')), before);
    await fallsAsleep(/clawbrief-recap/);
    mend();
    await host.turn({ ...OWNER, text: 'Mend the third fence' });
    await host.reset(OWNER);
    assert.match(host.read(LAST), /third fence/);
  },
);

confined(
  'a stop that cannot remove its marker is logged, and is no crash if the exit can or the process starts again',
  UNPRIVILEGED,
  async (t) => {
    const host = await vaultWorld(t);
    const folder = host.at('../clawbrief/continuity');
    fs.chmodSync(folder, 0o500);
    await host.stop();
    assert.equal(host.logged(/this stop will look like a crash.*Permission denied/).length, 1);
    fs.chmodSync(folder, 0o700);
    assert.equal((await (await host.start()).turn(OWNER)).told, '');
    await host.stop();
    const chmod = (mode) =>
      `(await import('node:fs')).chmodSync(${JSON.stringify(folder)}, ${mode})`;
    await elsewhere(
      host,
      `await host.start(); ${chmod(0o500)}; await host.stop(); ${chmod(0o700)}`,
    );
    assert.equal((await (await host.start()).turn(OWNER)).told, '');
  },
);
