// The Brief tab in headless Chromium, inside the real Control UI of a real gateway. The tests share
// one gateway, and run in order.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, afterEach, before, describe, test } from 'node:test';
import { faketime } from '../support/confined.js';
import { due, pending, records } from '../support/intents.js';
import { DOCUMENT, askWith, startOf } from '../support/page.js';
import { post } from '../support/sources.js';
import { canaries } from '../support/world.js';
import { launch, needsBrowser, openTab, originOf, shows } from './browser.js';
import { BOB, FILES, OWNER, SEPARATE, play, profile } from './household.js';
import { reconfigure, settings, startHousehold, viaCatalog } from './household.js';
import { told, until } from './rig.js';
import { waitFor } from './senders.js';

const MARKUP = '<img src=x onerror="document.title=`run`">';
const VIEWS = ['People', 'View as', 'History', 'Intents', 'Health'];
/** Every action is done once for each. */
const ROUNDS = {
  allowed: { name: 'Dora', id: 2100 },
  blocked: { name: 'Emil', id: 2200 },
  edited: { name: 'Fay', id: 2300 },
};

const CONFIG = {
  ...SEPARATE,
  gateway: { controlUi: { enabled: true } },
  // A call is then refused at once, where it would wait a minute for the owner.
  channels: { telegram: { execApprovals: { enabled: false } } },
};

const skip = needsBrowser.skip || (!faketime && !process.env.CI && 'needs libfaketime');

let gw;
let tab;

const intentsOf = ({ name }) => [
  pending(`wait-${name}`, 'parcel', {}, { description: `Parcel of ${name}` }),
  due(`failed-${name}`, {
    status: 'failed',
    last_error: 'the chat was out of reach',
    description: `Kiln of ${name}`,
    action: { type: 'notify', message_template: `The kiln of ${name} is cool` },
  }),
];

function furnish(rig) {
  rig.write('workspace/memory/contacts/markup.md', profile(`'${MARKUP}'`, 'telegram:1004'));
  // A file that `doctor` has a fix for.
  rig.write('workspace/memory/contacts/old/gil.md', profile('Gil', 'telegram:1005'));
  const planted = [
    ...JSON.parse(FILES['intents/pending.json']),
    ...Object.values(ROUNDS).flatMap(intentsOf),
  ];
  rig.write('intents/pending.json', JSON.stringify(planted));
  rig.write('clock', '+0');
  Object.assign(rig.env, {
    LD_PRELOAD: faketime,
    FAKETIME_TIMESTAMP_FILE: path.join(rig.stateDir, 'clock'),
    FAKETIME_CACHE_DURATION: '1',
    FAKETIME_DONT_FAKE_MONOTONIC: '1',
    NO_FAKE_STAT: '1',
  });
}

const ticketOf = async ({ page }) =>
  startOf(await page.locator('body').evaluate((body) => body.outerHTML)).ticket;
const ownSettings = () => gw.savedConfig().plugins.entries['intent-context'].config;

/** Presses a button in somebody's row under People. */
async function onParty(text, action) {
  await tab.show('People');
  const row = tab.row(text);
  await row.waitFor();
  if (!(await tab.button(action, row).isVisible())) await row.locator('summary').click();
  await tab.button(action, row).click();
}

/** Whether a request that the frame makes itself has the host's cookie. */
async function frameHasCookie() {
  const answered = tab.shell.waitForResponse((response) => response.url().endsWith('?cookie'));
  const ask = (_, url) =>
    void fetch(url, { credentials: 'include', mode: 'no-cors' }).catch(String);
  await tab.page.locator('body').evaluate(ask, `${DOCUMENT}?cookie`);
  return (await answered).status() === 200;
}

async function addLinkAndMove({ name, id }) {
  const { dialog, row, fill, confirm } = tab;
  await tab.show('People');
  // Nothing is pressed for a newcomer to appear.
  await gw.turn(() => gw.dm(id, 'hello'));
  await tab.button('Add', row(`telegram:${id}`)).click();
  await fill('Name', name);
  await dialog.getByLabel('family').check();
  await confirm('Add');
  await shows(row(name), 'family');
  await shows(row(name), /Last seen/);

  await onParty(name, 'Link an id');
  await fill('Their other id', `telegram:${id + 1}`);
  await confirm('Link');
  await shows(row(name), `telegram:${id + 1}`);

  await onParty(name, 'Circles');
  await dialog.getByLabel('family').uncheck();
  await fill('New circle', `club${id}`);
  await confirm('Save');
  await shows(row(name), `club${id}`);
  const { circles } = ownSettings();
  assert.ok(circles[`club${id}`].includes(`telegram:${id}`));
  assert.ok(!circles.family.includes(`telegram:${id}`));

  await onParty(name, 'Tools');
  await fill('Grant a tool', 'browser');
  await confirm('Save');
  await shows(row(name), 'may use browser');
}

async function grantWhatWasRefused({ name, id }) {
  const call = { tool: 'exec', args: { command: 'echo RAN-$((1+1))' } };
  const result = async () => (await play(gw, () => gw.dm(id, 'run it'), [call])).results[0];
  await tab.show('History');
  assert.doesNotMatch(await result(), /RAN-2/);
  await tab.page.getByLabel('Person or room').selectOption({ label: name });
  await shows(tab.page.locator('.chart'), '1 refusal');
  await tab.button('Grant', tab.row('Refused exec')).click();
  await tab.confirm('Grant');
  await tab.button('Grant').waitFor({ state: 'detached' });
  await until(async () => /RAN-2/.test(await result()), 'the host to take the grant');
  await tab.page.getByLabel('Person or room').selectOption({ label: 'Everybody' });
}

async function tryAQuestion() {
  await onParty('Bob', 'View as');
  const briefing = tab.page.getByRole('region', { name: 'What the agent is told' });
  const ask = async (question) => {
    await tab.page.getByLabel('Their message').fill(question);
    await tab.button('Try it').click();
  };
  await ask('When does the ferry take a kayak?');
  await shows(briefing, 'SHARED-FERRY');
  await ask('hello');
  await briefing.getByText('SHARED-FERRY').waitFor({ state: 'detached' });
}

async function retryAndCancel({ name }) {
  const { page, row, button, confirm } = tab;
  const group = (label) => page.getByRole('button', { name: new RegExp(`^${label} \\d`) }).click();
  await tab.show('Intents');
  await group('Failed');
  await shows(row(`Kiln of ${name}`), 'out of reach');
  await button('Retry', row(`Kiln of ${name}`)).click();
  await confirm('Send again');
  await until(() => gw.sent.some(({ text }) => text.includes(`kiln of ${name}`)), 'the message');
  await group('Sent');
  await row(`Kiln of ${name}`).waitFor();

  const stored = () =>
    records(path.join(gw.stateDir, 'intents')).find(({ id }) => id === `wait-${name}`);
  await group('Waiting');
  await button('Cancel', row(`Parcel of ${name}`)).click();
  await confirm('Keep it');
  assert.equal(stored().status, 'pending');
  await button('Cancel', row(`Parcel of ${name}`)).click();
  await confirm('Cancel it');
  await row(`Parcel of ${name}`).waitFor({ state: 'detached' });
  assert.notEqual(stored()?.status, 'pending');

  await gw.invoke('message_leave', { to: name, text: `Bring ${MARKUP}` });
  await button('Cancel', row(`Bring ${MARKUP}`)).click();
  await confirm('Cancel it');
  await row(`Bring ${MARKUP}`).waitFor({ state: 'detached' });
}

async function addTestAndRotateASource({ id }) {
  const { page, dialog, button, fill, confirm } = tab;
  const name = `bell${id}`;
  const row = page.getByRole('region', { name: 'Sources' }).getByRole('listitem');
  const shownSource = async () => {
    await button('Copy the secret', dialog).waitFor();
    const [url, secret] = await dialog.locator('.literal').allInnerTexts();
    await confirm('Done');
    return { name, url, secret };
  };
  await button('Add a source').click();
  await fill('Name', name);
  await button('Add', dialog).click();
  const first = await shownSource();
  assert.equal(new URL(first.url).origin, originOf(gw));
  assert.equal((await post(first, { who: MARKUP })).status, 200);
  await shows(row, `who: ${MARKUP}`);
  await shows(row, /Last event/);
  assert.equal((await askWith(originOf(gw), first.secret)).status, 401);

  await waitFor(gw, first, { who: 'Gil' }, '{{who}} rings');
  const sent = gw.sent.length;
  await button('Test', row).click();
  await button('Test', dialog).click();
  await shows(dialog, 'Would not fire');
  await fill('Its data', '{"who": "Gil"}');
  await button('Test', dialog).click();
  await shows(dialog, 'Gil rings');
  await confirm('Close');
  assert.equal(gw.sent.length, sent);

  await button('New secret', row).click();
  await button('Make a new secret', dialog).click();
  const second = await shownSource();
  assert.deepEqual([(await post(first)).status, (await post(second)).status], [401, 200]);
  await button('Remove', row).click();
  await confirm('Remove');
  assert.equal((await post(second)).status, 401);
}

async function copyAFix() {
  await tab.show('Health');
  const finding = tab.row('gil.md');
  await tab.button('Copy the fix', finding).click();
  const fix = await finding.locator('.copyable span').innerText();
  await shows(tab.page, /\d+ notes? indexed/);
  await tab.show('View as');
  const field = tab.page.getByLabel('Their message');
  await field.clear();
  await field.press('Control+V');
  assert.equal(await field.inputValue(), fix);
}

async function forget({ name }) {
  const file = path.join(gw.workspace, `memory/contacts/${name.toLowerCase()}.md`);
  await onParty(name, 'Forget');
  await shows(tab.dialog, path.basename(file));
  assert.ok(fs.existsSync(file));
  await tab.confirm('Forget');
  await tab.row(name).waitFor({ state: 'detached' });
  assert.ok(!fs.existsSync(file));
}

async function doEveryAction(t, round) {
  for (const action of [
    addLinkAndMove,
    tryAQuestion,
    grantWhatWasRefused,
    retryAndCancel,
    addTestAndRotateASource,
    copyAFix,
    forget,
  ])
    await t.test(action.name, () => action(round));
  assert.deepEqual(tab.faults, []);
  const answered = await tab.answered();
  assert.match(answered, /\[a private fact\]/);
  assert.doesNotMatch(answered, /CANARY-FACT/i);
}

describe('the Brief tab', { skip }, () => {
  before(async () => {
    gw = await startHousehold(CONFIG, furnish);
    tab = await openTab(gw, { blocksThirdPartyCookies: false, colorScheme: 'dark' });
  });
  afterEach(async (t) => {
    if (t.passed || tab.shell.isClosed()) return;
    t.diagnostic(`The page showed:\n${await tab.page.locator('body').innerText()}`);
    // An open dialog would fail the next test too.
    if (await tab.dialog.isVisible()) await tab.dialog.press('Escape');
  });
  after(async () => {
    await tab?.browser.close();
    await gw?.stop();
  });

  test('"View as" is the model\'s request, but for the private facts', async () => {
    const text = 'I fear the ferry CANARY-FACT';
    const remember = viaCatalog('profile_remember', { text });
    const passOn = viaCatalog('message_leave', { to: 'Ann', text });
    await play(gw, () => gw.dm(BOB, 'a secret'), [remember, passOn]);
    // His first message there adds him to the room's file, which trying a question must not do.
    await gw.turn(() => gw.group(-500, BOB, 'hello'));
    await shows(tab.row('Bob'), '1 private fact');
    const question = 'When does the ferry take a kayak?';
    const sections = (text) => text.match(/<clawbrief section=[^]*?<\/clawbrief>/g).toSorted();
    // The real turn has a line for each fact, under a line that introduces them.
    const withoutFacts = (text) => text.replace(/\n.*\n.*CANARY-FACT.*/, '');
    for (const [where, send] of [
      ['In a direct chat', () => gw.dm(BOB, question)],
      ['hall', () => gw.group(-500, BOB, question)],
    ]) {
      await onParty('Bob', 'View as');
      await tab.page.getByLabel('Where').selectOption({ label: where });
      await tab.page.getByLabel('Their message').fill(question);
      await tab.page.getByLabel('Their message').press('Enter');
      const briefing = tab.page.getByRole('region', { name: 'What the agent is told' });
      await tab.page.locator('[aria-busy=false]').getByText('SHARED-FERRY').first().waitFor();
      const pieces = await briefing.locator('pre').allTextContents();
      const shown = pieces.join('\n');
      const marked = canaries((await tab.page.locator('mark').allTextContents()).join('\n'));
      const request = told(await gw.turn(send));
      const isDirect = where === 'In a direct chat';
      assert.equal(request.includes('CANARY-FACT'), isDirect);
      const expected = withoutFacts(request);
      assert.deepEqual(sections(shown), sections(expected));
      assert.deepEqual(canaries(shown), canaries(expected));
      for (const piece of pieces) assert.ok(expected.includes(piece.trim()), piece);
      assert.deepEqual(marked.includes('BOB'), !isDirect);
    }
    await onParty('Ann', 'View as');
    await shows(tab.page.locator('pre'), '[a private fact]');
  });

  test('every action works with third-party cookies allowed', async (t) => {
    assert.equal(await frameHasCookie(), true);
    await doEveryAction(t, ROUNDS.allowed);
  });

  test('markup in a name is text', async () => {
    await onParty(MARKUP, 'View as');
    await shows(tab.page.locator('pre'), MARKUP);
    await onParty(MARKUP, 'Forget');
    await shows(tab.dialog, `Forget ${MARKUP} (telegram:1004)?`);
    assert.equal(await tab.page.locator('img').count(), 0);
    await tab.confirm('Cancel');
    assert.equal(await tab.page.locator('title').textContent(), 'Brief');
  });

  test("it follows the host's theme, and no view is wider than a phone", async () => {
    const colourOf = (body) => getComputedStyle(body).backgroundColor;
    const colour = () => tab.page.locator('body').evaluate(colourOf);
    const dark = await colour();
    assert.equal(dark, await tab.shell.locator('body').evaluate(colourOf));
    await tab.shell.emulateMedia({ colorScheme: 'light' });
    await until(async () => (await colour()) !== dark, 'the light theme');

    await tab.shell.setViewportSize({ width: 360, height: 740 });
    for (const view of VIEWS) {
      await tab.show(view);
      await tab.page.locator('[aria-busy=false] .card:visible').first().waitFor();
      const overflow = (html) => html.scrollWidth - html.clientWidth;
      assert.ok((await tab.page.locator('html').evaluate(overflow)) <= 0, view);
    }
  });

  test('every action works with third-party cookies blocked', async (t) => {
    await tab.browser.close();
    tab = await openTab(gw);
    assert.equal(await frameHasCookie(), false);
    await doEveryAction(t, ROUNDS.blocked);
  });

  test('by keyboard alone, a failed action says why and keeps what was typed', async () => {
    const { keyboard } = tab.shell;
    const hasFocus = (locator) => locator.evaluate((one) => one === document.activeElement);
    await tab.button('People').press('Enter');
    await tab.row('Bob').waitFor();
    const add = tab.button('Add a person');
    await until(async () => (await hasFocus(add)) || keyboard.press('Tab'), 'the focus');
    await keyboard.press('Enter');
    await tab.dialog.waitFor();
    await keyboard.type('Hal');
    await keyboard.press('Tab');
    await keyboard.type(`telegram:${OWNER}`);
    await keyboard.press('Enter');
    await shows(tab.dialog.getByRole('alert'), /ann\.md|Ann/);
    assert.equal(await tab.dialog.getByLabel('Name').inputValue(), 'Hal');
    await keyboard.press('Escape');
    await until(() => hasFocus(add), 'the focus to come back');
  });

  test('every action works across a settings edit, which loses nothing that was typed', async (t) => {
    await tab.button('Add a person').click();
    await tab.fill('Name', 'Hal');
    gw.config = gw.savedConfig();
    await gw.reloading(() => gw.configure(settings({ triggerTypes: { tide: 'The tide' } })));
    await tab.fill('Id', 'telegram:2400');
    assert.equal(await tab.dialog.getByLabel('Name').inputValue(), 'Hal');
    await tab.confirm('Add');
    await tab.row('telegram:2400').waitFor();
    await doEveryAction(t, ROUNDS.edited);
  });

  test("without a ticket or the tab's cookie, nothing opens", async () => {
    const origin = originOf(gw);
    const { token } = gw.config.gateway.auth;
    assert.equal((await askWith(origin)).status, 401);
    assert.equal((await askWith(origin, token)).status, 401);
    assert.equal((await fetch(origin + DOCUMENT)).status, 401);
    const headers = { authorization: `Bearer ${token}` };
    assert.equal((await fetch(origin + DOCUMENT, { headers })).status, 403);
  });

  test('an expired ticket gets 401, and the page gets a new one and keeps what was typed', async () => {
    const ticket = await ticketOf(tab);
    const status = async () => (await askWith(originOf(gw), ticket)).status;
    assert.equal(await status(), 200);
    await tab.button('Add a person').click();
    await tab.fill('Name', 'Ida');
    await tab.fill('Id', 'telegram:2500');
    gw.write('clock', '+31m');
    await until(async () => (await status()) === 401, 'the end of the ticket');
    // The host's cookie has expired too. The shell renews it on this event, as it does by its timer.
    const renewed = tab.shell.waitForResponse((one) => one.url().includes('frame_auth_probe'));
    await tab.shell.evaluate(() => document.dispatchEvent(new Event('visibilitychange')));
    await renewed;
    await tab.button('Add', tab.dialog).click();
    await until(async () => (await ticketOf(tab).catch(() => ticket)) !== ticket, 'a new ticket');
    await shows(tab.dialog, 'nothing was changed');
    await tab.confirm('Add');
    await shows(tab.row('telegram:2500'), 'Ida');
  });

  test('with a limited role it shows no data, and names the commands', async () => {
    const ticket = await ticketOf(tab);
    const member = { sessions: { others: 'view' }, agents: '*', scopes: ['operator.read'] };
    gw.config = gw.savedConfig();
    await reconfigure(gw, { gateway: { roles: { default: 'member', definitions: { member } } } });
    assert.equal((await askWith(originOf(gw), ticket)).status, 401);
    await tab.shell.reload();
    await shows(tab.page, 'limited rights');
    await shows(tab.page, 'openclaw brief people');
  });

  test('and so behind a trusted proxy, where a reader can fetch the document', async (t) => {
    await tab.browser.close();
    await gw.shutdown();
    const trustedProxy = { userHeader: 'x-forwarded-user', allowLoopback: true };
    const auth = { mode: 'trusted-proxy', token: undefined, trustedProxy };
    gw.configure({ gateway: { auth, roles: undefined, trustedProxies: ['127.0.0.1'] } });
    await gw.boot();
    const extraHTTPHeaders = {
      'x-forwarded-for': '192.0.2.7',
      'x-forwarded-user': 'bob@example.com',
      'x-openclaw-scopes': 'operator.read',
    };
    const browser = await launch({ extraHTTPHeaders });
    t.after(() => browser.close());
    const [page] = browser.pages();
    const response = await page.goto(originOf(gw) + DOCUMENT);
    assert.equal(startOf(await response.text()).ticket, undefined);
    await shows(page, 'trusted proxy');
    await shows(page, 'openclaw brief people');
  });
});
