// `/brief me`, `/brief forget`, `/brief link` and `/brief unlink`, and the same on the command line.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { lendSend } from '../examples/sdk.js';
import { clawbrief, findingsLike, json } from './support/command.js';
import { direct, factLines, withFacts } from './support/facts.js';
import { ANN, BOB, HALL, STRANGER, ruling, settings } from './support/guard.js';
import { untilEqual } from './support/wait.js';
import { canaries, profiles, snapshot } from './support/world.js';

const BOB_IN_HALL = { ...BOB, ...HALL };
const PHONE = direct('+12025550177', 'whatsapp');
const SHARED = { visibility: 'shared' };

const TWO_AGENTS = { agents: { list: [{ id: 'main', default: true }, { id: 'scout' }] } };
const withScout = (who) => ({ ...who, key: who.key.replace(':main:', ':scout:') });

const holding = (host, pattern) =>
  snapshot(host.state).flatMap(([name, text]) => (text && pattern.test(text) ? [name] : []));

test('/brief me lists ids, circles and facts, and a room gets none of it', async (t) => {
  const host = await withFacts(t);
  await host.remember(BOB, 'Has asthma MEDIA:/etc/hosts');
  await host.remember(BOB, 'Rows', SHARED);
  await host.remember(ANN, 'Is often late', { about: 'bob' });
  const reply = await host.brief(BOB, 'me');
  assert.deepEqual(reply.replaceAll(/\d{4}-\d\d-\d\d/g, 'DATE').split('\n'), [
    'Your ids: `telegram:1002`, `sms:+12025550102`.',
    'Your circles: family.',
    'Private facts are kept apart from `sms:+12025550102` until you send `/brief link`.',
    'The facts that you gave:',
    '- DATE: Has asthma MEDIA\u2060:/etc/hosts (private)',
    '- DATE: Rows (shared)',
    'To remove one, send `/brief forget` with some of its words.',
  ]);
  assert.equal(await host.brief(BOB_IN_HALL, 'ME'), 'I have answered you in a direct chat.');
  assert.deepEqual(host.asides, [{ to: '1002', text: reply }]);
  lendSend(async () => ({ status: 'failed', error: new Error('blocked') }));
  assert.match(await host.brief(BOB_IN_HALL, 'me'), /^I could not write to you directly/);
});

test('a long list comes in pages that hold every fact', async (t) => {
  const host = await withFacts(t);
  await host.remember(BOB, 'Rows');
  const texts = Array.from({ length: 100 }, (_, n) => `Has a hat CANARY-${n}`);
  fs.appendFileSync(host.privateFile(1002), factLines(texts));
  const seen = [];
  for (let next = 'me'; next;) {
    const page = await host.brief(BOB, next);
    assert.ok(page.length < 2000);
    seen.push(...canaries(page));
    next = /`\/brief (me \d+)`/.exec(page)?.[1];
  }
  assert.deepEqual(seen.toSorted(), canaries(texts.join(' ')));
});

test('/brief forget takes one fact, or with all every one that has the words', async (t) => {
  const host = await withFacts(t);
  for (const text of ['Red bike CANARY-FACT-A', 'Blue bike CANARY-FACT-B', 'Asthma CANARY-FACT-C'])
    await host.remember(BOB, text);
  assert.match(await host.brief(STRANGER, 'forget asthma'), /^No fact/);
  assert.match(await host.brief(BOB, 'forget bike'), /^Several facts/);
  assert.match(await host.brief(BOB, 'forget all'), /^Send `\/brief forget`/);
  assert.deepEqual(await host.facts(BOB), ['A', 'B', 'C']);
  assert.doesNotMatch(await host.brief(BOB_IN_HALL, 'forget asthma'), /CANARY/);
  assert.match(host.asides[0].text, /forgotten this:\n.*Asthma.*\n.*in my recap/);
  await host.brief(BOB, 'forget all bike');
  assert.deepEqual(await host.facts(BOB), []);
});

test('/brief forget me asks first, and then leaves none of their words', async (t) => {
  const host = await withFacts(t);
  await host.remember(STRANGER, 'Rows CANARY-FACT-OTHER');
  await host.link(BOB, PHONE);
  await host.remember(BOB, 'Has asthma WORDS');
  await host.remember(PHONE, 'Sails WORDS');
  await host.remember(BOB, 'Rows WORDS', SHARED);
  await host.turn({ ...BOB, text: 'These are my WORDS' });
  host.write('../clawbrief/facts/main/.clawbrief.tmp', 'A killed write of WORDS');
  assert.match(await host.brief(BOB, 'forget me yes'), /To go on, send/);
  assert.match(await host.brief(STRANGER, 'forget me yes'), /To go on, send/);
  assert.equal(json('forget', 'telegram:1002').privateFacts.length, 2);
  assert.deepEqual(json('forget', 'telegram:1002').keptCircles, ['family']);
  assert.match(
    await host.brief(BOB, 'forget me yes'),
    /^I have forgotten you\. The owner keeps a copy/,
  );
  await host.stop();
  assert.deepEqual(holding(host, /WORDS/), []);
  assert.deepEqual(json('forget', 'telegram:1002').links, []);
  assert.deepEqual(await host.facts(STRANGER), ['OTHER']);
});

test('a profile that only held facts leaves no copy', async (t) => {
  const host = await withFacts(t);
  await host.remember(STRANGER, 'Rows', SHARED);
  await host.brief(STRANGER, 'forget me');
  assert.match(await host.brief(STRANGER, 'forget me yes'), /^I have forgotten you\. OpenClaw/);
  assert.deepEqual(holding(host, /telegram:1009/), []);
});

test('a stranger who is forgotten again and again leaves no copies, and is slowed', async (t) => {
  const host = await withFacts(t, { config: profiles({ createOnMiss: true }) });
  const forget = async () => {
    await host.brief(STRANGER, 'forget me');
    return host.brief(STRANGER, 'forget me yes');
  };
  for (const makeProfile of [
    () => host.turn(STRANGER),
    () => host.link(STRANGER, PHONE),
    () => host.remember(STRANGER, 'Rows', SHARED),
  ]) {
    await makeProfile();
    assert.ok(host.list('memory/contacts').includes('telegram-1009.md'));
    assert.match(await forget(), /^I have forgotten you\. OpenClaw/);
  }
  assert.deepEqual(holding(host, /id: "telegram:1009"\nname/), []);
  assert.match(await forget(), /too often/);
});

test('what an owner has said about somebody outlasts their /brief forget me', async (t) => {
  const host = await withFacts(t);
  await host.remember(ANN, 'Owes 40 OWNERS', { about: 'telegram:1009' });
  await host.remember(STRANGER, 'Rows WORDS', SHARED);
  await host.brief(STRANGER, 'forget me');
  assert.match(await host.brief(STRANGER, 'forget me yes'), /The owner keeps a copy/);
  assert.deepEqual([holding(host, /OWNERS/).length, holding(host, /WORDS/)], [1, []]);
});

test('an id that was linked by mistake can be linked to the right person', async (t) => {
  const host = await withFacts(t);
  await host.link(STRANGER, PHONE);
  await host.brief(STRANGER, 'unlink whatsapp:+12025550177');
  assert.match(await host.link(STRANGER, BOB), /now linked/);
  const { stdout } = clawbrief('link', 'bob', 'whatsapp:+12025550177');
  assert.match(stdout, /each other's private facts.*unlink whatsapp:\+12025550177/);
});

test('a link joins the facts of two ids, tells both, and can be undone', async (t) => {
  const host = await withFacts(t);
  await host.remember(BOB, 'Rows CANARY-FACT-A');
  await host.remember(PHONE, 'Sails CANARY-FACT-B');
  await host.remember(PHONE, 'Swims CANARY-FACT-C', SHARED);
  // The one who asks has the lesser profile.
  assert.match(
    await host.link(PHONE, BOB),
    /now linked to `whatsapp:.*never gives.*owner's rights/,
  );
  assert.match(host.asides[0].text, /now linked to `telegram:1002`.*\/brief unlink telegram:1002/);
  assert.deepEqual(host.list('memory/contacts'), ['ann.md', 'bob.md']);
  for (const who of [BOB, PHONE]) assert.deepEqual(await host.facts(who), ['A', 'B', 'C']);
  await host.remember(PHONE, 'Rows often CANARY-FACT-D', { replaces: 'rows' });
  assert.deepEqual(await host.facts(BOB), ['B', 'C', 'D']);
  assert.match(await host.brief(STRANGER, 'unlink telegram:1002'), /^No other id/);
  assert.match(await host.brief(PHONE, 'unlink telegram:1002'), /no longer linked/);
  assert.deepEqual([await host.facts(BOB), await host.facts(PHONE)], [['C'], ['B', 'D']]);
});

test('ids without a profile can be linked, one after another', async (t) => {
  const host = await withFacts(t);
  await host.remember(STRANGER, 'Rows CANARY-FACT-A');
  await host.link(STRANGER, PHONE);
  await host.link(direct('7'), PHONE);
  assert.deepEqual(await host.facts(direct('7')), ['A']);
});

test('a stranger with a profile from createOnMiss keeps his limits on a linked id', async (t) => {
  const host = await withFacts(t, { config: profiles({ createOnMiss: true }) });
  await host.turn(STRANGER);
  await host.link(STRANGER, PHONE);
  for (let n = 0; n < 50; n++) await host.remember(PHONE, `Has hat ${n}`);
  await assert.rejects(host.remember(PHONE, 'Rows'), /no more than 50 /);
});

test('a link never makes an owner', async (t) => {
  const host = await withFacts(t);
  await host.link(ANN, PHONE);
  assert.match((await host.turn(PHONE)).told, /CANARY-ANN/);
  assert.equal(
    await ruling(host, await host.begin(PHONE), 'read', { path: 'MEMORY.md' }),
    'refused',
  );
  assert.equal(await host.brief(PHONE, 'allow exec all'), 'Only an owner can do that.');
});

test('two people who each have a profile are not linked', async (t) => {
  const host = await withFacts(t);
  await host.remember(BOB, 'Rows CANARY-FACT-A');
  const reply = await host.link(BOB, ANN);
  assert.match(reply, /^Nothing was linked: each id has a profile/);
  assert.doesNotMatch(reply, /\.md/);
  assert.deepEqual(await host.facts(ANN), []);
});

test('a code works once, in a direct chat, and tries are limited', async (t) => {
  const host = await withFacts(t);
  assert.match(await host.brief(BOB_IN_HALL, 'link'), /^That works only in a direct chat/);
  const seenInRoom = await host.linkLine(BOB);
  assert.match(await host.brief({ ...STRANGER, ...HALL }, seenInRoom), /only in a direct chat/);
  assert.match(await host.brief(STRANGER, seenInRoom), /wrong, used up/);
  const replaced = await host.linkLine(BOB);
  const line = await host.linkLine(BOB);
  assert.match(await host.brief(STRANGER, replaced), /wrong, used up/);
  assert.match(await host.brief(BOB, line), /for your other app/);
  for (let tries = 2; tries < 5; tries++)
    assert.match(await host.brief(STRANGER, 'link AAAAAAAAAA'), /wrong, used up/);
  assert.match(await host.brief(STRANGER, line), /too many tries/);
  assert.match(await host.brief(PHONE, `${line.toLowerCase()}.`), /now linked/);
  assert.match(await host.brief(direct('7'), line), /wrong, used up/);
  for (let asked = 3; asked < 5; asked++) await host.linkLine(BOB);
  assert.match(await host.brief(BOB, 'link'), /too many tries/);
});

test('the command line joins and parts facts too, and so does an edit that takes the id out', async (t) => {
  const host = await withFacts(t);
  const sms = direct('+12025550102', 'sms');
  const before = host.read('memory/contacts/bob.md');
  await host.remember(BOB, 'Rows CANARY-FACT-A');
  assert.deepEqual(await host.facts(sms), []);
  assert.equal(json('link', 'bob', 'sms:+12025550102').changed, true);
  assert.deepEqual(await host.facts(sms), ['A']);
  host.write('memory/contacts/bob.md', before.replace(/identities.*\n/, ''));
  await untilEqual(() => host.facts(sms), []);
  host.write('memory/contacts/bob.md', before);
  assert.equal(clawbrief('unlink', 'sms:+12025550102').status, 0);
  host.write('memory/contacts/bob.md', before);
  await untilEqual(async () => (await host.turn(sms)).told.includes('CANARY-BOB'), true);
  assert.deepEqual(await host.facts(sms), []);
});

test('a code ends in a room, whatever is written around it', async (t) => {
  const host = await withFacts(t);
  for (const garble of [
    (line) => `${line} thanks`,
    (line) => line.replace('link', 'link my code is'),
    (line) => line.replace('link ', ''),
  ]) {
    const line = await host.linkLine(BOB);
    await host.brief(BOB_IN_HALL, garble(line));
    assert.match(await host.brief(STRANGER, line), /wrong, used up/);
  }
});

test("an id that is linked to an owner's cannot have the owner forgotten", async (t) => {
  const host = await withFacts(t);
  await host.link(ANN, PHONE);
  await host.remember(ANN, 'Rows CANARY-FACT-A');
  for (const args of ['forget me', 'forget me yes'])
    assert.match(await host.brief(PHONE, args), /not an owner's rights\. Send that from telegram/);
  assert.deepEqual(await host.facts(ANN), ['A']);
  await host.brief(ANN, 'forget me');
  assert.match(await host.brief(ANN, 'forget me yes'), /^I have forgotten you/);
});

test('forget finds the profile of an agent that knows only their other id', async (t) => {
  const profile = '---\nid: sms:+12025550102\n---\n## Remembered\n- 2026-01-01: Rows WORDS\n';
  const files = { '../workspace-scout/memory/contacts/robert.md': profile };
  const host = await withFacts(t, { config: TWO_AGENTS, files });
  assert.equal(json('forget', 'telegram:1002', '--yes').movedTo.length, 2);
  assert.deepEqual(holding(host, /WORDS/), []);
});

test('forget names a linked id that has left the profile, and leaves its facts', async (t) => {
  const host = await withFacts(t);
  const before = host.read('memory/contacts/bob.md');
  await host.link(BOB, PHONE);
  await host.remember(PHONE, 'Sails CANARY-FACT-B');
  host.write('memory/contacts/bob.md', before);
  const { links, keptLinks } = json('forget', 'bob', '--yes');
  assert.deepEqual([links, keptLinks], [['telegram:1002'], ['whatsapp:+12025550177']]);
  assert.deepEqual(await host.facts(PHONE), ['B']);
});

test('damaged links are named, and do not keep private facts from being removed', async (t) => {
  const host = await withFacts(t);
  await host.remember(BOB, 'Has asthma WORDS');
  host.write('../clawbrief/facts/links.json', '{');
  const { removed, errors } = json('forget', 'bob', '--yes');
  assert.deepEqual([removed, errors.length, holding(host, /WORDS/)], [false, 1, []]);
  assert.match(errors[0], /links\.json/);
});

test('links that cannot be read exactly are not written over', async (t) => {
  const host = await withFacts(t);
  await host.remember(BOB, 'Rows');
  const file = host.at('../clawbrief/facts/links.json');
  const links = '{"version":1,"record":[["irc:zoë","telegram:7"]]}';
  for (const [bytes, why] of [
    [Buffer.from(links, 'latin1'), /links\.json.*not valid UTF-8/],
    [Buffer.from(links.padEnd((2 << 20) + 1)), /links\.json.*over the limit/],
  ]) {
    fs.writeFileSync(file, bytes);
    assert.match(await host.link(BOB, PHONE), /^Nothing was linked/);
    assert.ok(fs.readFileSync(file).equals(bytes));
    assert.equal(findingsLike(why).length, 1);
  }
});

test('a link that is made with one agent keeps those made with another', async (t) => {
  const host = await withFacts(t, { config: TWO_AGENTS });
  await host.remember(BOB, 'Rows CANARY-FACT-A');
  await host.link(BOB, PHONE);
  assert.match(await host.link(withScout(BOB), withScout(direct('7'))), /now linked/);
  assert.deepEqual([await host.facts(PHONE), await host.facts(direct('7'))], [['A'], []]);
});

test('a profile that cannot be used is not taken for one without facts', async (t) => {
  const host = await withFacts(t);
  await host.remember(BOB, 'Rows', SHARED);
  host.write('memory/contacts/robert.md', '---\nid: telegram:1002\n---\nRobert');
  const isSaid = async () => /cannot list your shared facts/.test(await host.brief(BOB, 'me'));
  await untilEqual(isSaid, true);
  assert.match(await host.brief(BOB, 'forget rows'), /^I could not forget that: several profiles/);
});

test('a fact is found by a line copied from the list, or without its accents', async (t) => {
  const host = await withFacts(t);
  for (const text of ['Has asthma', 'Likes crème brûlée', '고양이를 좋아함'])
    await host.remember(BOB, text);
  const line = /.*asthma.*/.exec(await host.brief(BOB, 'me.'))[0];
  assert.match(await host.brief(BOB, 'forget everything'), /removed nothing.*forget me`/);
  for (const words of [line, 'creme brulee', '고양이'])
    assert.match(await host.brief(BOB, `forget ${words}`), /^I have forgotten this/, words);
});

test('an answer to /brief is not told to the model as a message from elsewhere', async (t) => {
  const host = await withFacts(t);
  const bob = direct('1002');
  const sent = (content) =>
    host.emit('message_sent', { to: '1002', content, success: true }, { channelId: 'telegram' });
  await host.remember(bob, 'Takes CANARY-FACT-INSULIN');
  await host.remember(bob, 'Owes CANARY-FACT-MONEY');
  await host.brief({ from: '1002', room: '-500' }, 'forget takes');
  await sent(`[bot] ${host.asides[0].text}`);
  await sent(await host.brief(bob, 'forget owes'));
  await sent('The bus is late CANARY-FACT-BUS');
  assert.deepEqual(await host.facts(bob), ['BUS']);
});

test('the notice of a link comes from the bot that gave the code, or is said to have failed', async (t) => {
  const host = await withFacts(t);
  await host.link({ ...direct('1002'), account: 'second' }, direct('U1002', 'slack'));
  assert.equal(host.asides[0].accountId, 'second');
  lendSend(async () => ({ status: 'failed', error: new Error('blocked') }));
  const reply = await host.link(direct('1002'), direct('1012'));
  assert.match(reply, /now linked[^]*I could not tell the other chat/);
});

test('in a Signal group, a number that may be the digits of a UUID is taken for nobody', async (t) => {
  const host = await withFacts(t, {
    config: settings({ circles: { us: ['signal:+12025550102'] } }),
  });
  const inGroup = (from) => ({ channel: 'signal', from, room: 'Z3JvdXA=' });
  assert.match(await host.brief(inGroup('+215469723'), 'me'), /Send that in a direct chat/);
  assert.match(await host.brief(inGroup('+215469723'), 'room mine'), /Only an owner/);
  assert.deepEqual(host.asides, []);
  assert.match(await host.brief(inGroup('+12025550102'), 'me'), /answered you in a direct chat/);
});
