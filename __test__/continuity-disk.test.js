// Crash notices, recaps and forgetting on a disk that refuses writes and then recovers.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { clawbrief } from './support/command.js';
import { NAMESPACE, UNPRIVILEGED, confined } from './support/confined.js';
import { fallsAsleep, ownDisk, run } from './support/disk.js';
import { OWNER } from './support/household.js';
import {
  GUEST,
  KILL,
  LAST,
  ROOM,
  contents,
  elsewhere,
  onDisk,
  vaultWorld,
} from './support/vault.js';
import { canaries } from './support/world.js';

const CRASHED = /The gateway crashed/;
/**
 * Shell commands that make `disk` refuse writes, and take them again. A gateway in another process
 * can run them too.
 */
const FAULTS = {
  full: (disk) => ({
    fail: `! head -c 2000000 /dev/zero > '${disk}/filler'`,
    mend: `rm '${disk}/filler'`,
  }),
  'out of inodes'(disk) {
    const used = `$(df --output=iused '${disk}' | tail -1 | tr -d ' ')`;
    return {
      fail: `mount -o remount,nr_inodes=${used} '${disk}' && ! touch '${disk}/filler'`,
      mend: `mount -o remount,nr_inodes=9999 '${disk}'`,
    };
  },
  'read-only': (disk) => ({
    fail: `mount -o remount,bind,ro '${disk}'`,
    mend: `mount -o remount,bind,rw '${disk}'`,
  }),
};

// Steps of a gateway in another process.
const GUESTS_TURN = ['turn', { from: GUEST }];
const TELL_OWNER = ['assertTurn', OWNER, CRASHED.source];

const forgetGuest = () => clawbrief('forget', `telegram:${GUEST}`, '--yes');

/**
 * A stopped world on a disk of its own. `life` runs a gateway in another process, whose steps can
 * include `mend`.
 */
async function faulty(t, fault) {
  const commands = FAULTS[fault](ownDisk());
  const host = await vaultWorld(t);
  await host.stop();
  const fail = () => run('sh', '-c', commands.fail);
  const mend = () => run('sh', '-c', commands.mend);
  function life(steps, ending) {
    const taken = steps.map((step) => (step === 'mend' ? ['shell', commands.mend] : step));
    return elsewhere(host, ['start', ...taken], ending);
  }
  /** What the next gateway tells `who` first. */
  async function next(who = OWNER) {
    await host.start();
    const { told } = await host.turn(who);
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
      for (const [steps, ending, isOwed] of [
        [['stop', 'mend'], KILL, true],
        [[GUESTS_TURN, 'mend'], KILL, true],
        [['mend', 'stop'], KILL, true],
        [[TELL_OWNER, 'mend', 'stop'], KILL, false],
        [[TELL_OWNER, 'mend', GUESTS_TURN], {}, false],
        [[TELL_OWNER, 'mend', GUESTS_TURN], KILL, true],
      ]) {
        await life([], KILL);
        // The record of an earlier crash expires just as the new one cannot be written.
        const record = host.at('../clawbrief/continuity/crash.json');
        if (fs.existsSync(record)) fs.utimesSync(record, 1e9, 1e9);
        fail();
        await life(steps, ending);
        assert.equal(CRASHED.test(await next()), isOwed, JSON.stringify(steps));
        assert.doesNotMatch(await next(), CRASHED, JSON.stringify(steps));
      }
      await life([], KILL);
      fail();
      await elsewhere(host, [TELL_OWNER]);
      mend();
      assert.match(await next(), CRASHED, 'a command that is no gateway found it first');
    },
  );

  confined(
    `a gateway that starts on a disk that is ${fault} still tells its crash from its stop`,
    NAMESPACE,
    async (t) => {
      const { fail, life, next } = await faulty(t, fault);
      for (const [steps, crashed] of [
        [['mend', GUESTS_TURN], true],
        [['mend', GUESTS_TURN, 'stop'], false],
        [['stop', 'mend', GUESTS_TURN], false],
        ...(fault === 'full' ? [[['mend'], true]] : []),
      ]) {
        fail();
        await life(steps, KILL);
        assert.equal(CRASHED.test(await next()), crashed, JSON.stringify(steps));
      }
    },
  );

  confined(
    `a recap and its reset are saved by any later turn or stop, once the disk is no longer ${fault}`,
    NAMESPACE,
    async (t) => {
      const { host, fail, life, next } = await faulty(t, fault);
      const lives = [
        [[GUESTS_TURN, 'stop'], KILL],
        [[GUESTS_TURN], KILL],
        [['stop'], KILL],
        [[], {}],
        [[], { code: 1 }],
      ];
      for (const [n, [steps, ending]] of lives.entries()) {
        const what = JSON.stringify([steps, ending]);
        const who = { ...OWNER, key: `agent:main:talk${n}` };
        const turn = ['turn', { ...who, text: `CANARY-${n}` }];
        fail();
        await life([turn, ['reset', who], 'mend', ...steps], ending);
        const told = await next(who);
        assert.deepEqual(canaries(told), [`${n}`], what);
        const isCrash = !steps.includes('stop') && (ending.signal ?? ending.code);
        if (!isCrash) assert.match(told, /before \/new/, what);
        assert.equal(host.list('../clawbrief/continuity/resets').length, n + 1, what);
      }
    },
  );

  confined(`forget reaches what was said while the disk was ${fault}`, NAMESPACE, async (t) => {
    const { host, fail, mend } = await faulty(t, fault);
    const chats = [{ from: GUEST }, { from: GUEST, room: ROOM }];
    const afterwards = [
      () => {},
      () => host.turn({ ...OWNER, key: 'agent:main:other' }),
      () => host.stop(),
    ];
    for (const [n, then] of afterwards.entries()) {
      await host.turn({ ...OWNER, room: ROOM, text: 'CANARY-KEPT' });
      fail();
      await host.start();
      for (const who of chats) await host.turn({ ...who, text: 'CANARY-SECRET' });
      for (const who of [OWNER, { ...OWNER, room: ROOM }])
        await host.turn({ ...who, text: `CANARY-UNSAVED${n}` });
      if (fault === 'full' && n === 0) {
        assert.equal(forgetGuest().status, 0);
        mend();
      } else {
        if (n === 0) assert.match(forgetGuest().stdout, /Not all of it is removed/);
        mend();
        assert.equal(forgetGuest().status, 0);
      }
      await then();
      await host.turn({ from: GUEST, text: 'CANARY-SINCE' });
      for (const who of chats) await host.reset(who);
      assert.deepEqual(canaries(await host.prompt(chats[0])), ['SINCE']);
      const inRoom = canaries(await host.prompt({ ...OWNER, room: ROOM }));
      assert.ok(inRoom.includes(`UNSAVED${n}`) && !inRoom.includes('SECRET'), `${inRoom}`);
      assert.ok(canaries(await host.prompt(OWNER)).includes(`UNSAVED${n}`));
      await host.stop();
      assert.doesNotMatch(onDisk(host), /SECRET/);
      forgetGuest();
    }
  });
}

confined(
  'a checkpoint that a full disk refuses is logged and leaves the last one whole, and waiting for room costs no idle time',
  NAMESPACE,
  async (t) => {
    const { host, fail, mend, life } = await faulty(t, 'full');
    const turn = ['turn', { ...OWNER, text: 'Mend the first fence' }];
    await life([turn, ['reset', OWNER]], KILL);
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
    await host.start();
    assert.equal((await host.turn(OWNER)).told, '');
    await host.stop();
    await elsewhere(host, ['start', ['chmod', folder, 0o500], 'stop', ['chmod', folder, 0o700]]);
    await host.start();
    assert.equal((await host.turn(OWNER)).told, '');
  },
);
