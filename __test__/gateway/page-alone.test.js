// The Brief tab's document in headless Chromium, on the stand-in host: the states that a furnished
// gateway does not have.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { json } from '../support/command.js';
import { STRANGER, guarded, ruling, settings } from '../support/guard.js';
import { needsModel } from '../support/model.js';
import { DOCUMENT, OPERATIONS } from '../support/page.js';
import { serveRoutes } from '../support/sources.js';
import { vaultWorld } from '../support/vault.js';
import { installModel } from '../support/vectors.js';
import { until } from '../support/wait.js';
import { world } from '../support/world.js';
import { launch, needsBrowser, shows } from './browser.js';

/** Opens the page of `host` until test `t` ends. */
async function open(t, host) {
  const { origin, close } = await serveRoutes(host);
  const browser = await launch();
  t.after(() => browser.close().then(close));
  const [page] = browser.pages();
  await page.goto(origin + DOCUMENT);
  const show = (view) => page.getByRole('navigation').getByText(view).click();
  return { page, show, origin };
}

describe('the Brief tab, alone', needsBrowser, () => {
  test('each empty view says what to do first', async (t) => {
    const { page, show } = await open(t, await world(t));
    for (const [view, ...steps] of [
      ['People', 'Send the agent a message', 'Invite the agent to a group chat'],
      ['View as', 'Choose a person or a room'],
      ['History', 'Send the agent a message'],
      ['Intents', 'Add a source below', 'Ask the agent to tell', 'Add one for a doorbell'],
      ['Health', 'brief setup', 'model install'],
    ]) {
      await show(view);
      for (const step of steps) await shows(page, step);
    }
  });

  test('a long list comes in pages, and a search narrows it', async (t) => {
    const contact = (_, n) => [
      `memory/contacts/${n}.md`,
      `---\nid: telegram:${2000 + n}\nname: Guest ${n}\n---\n`,
    ];
    const files = Object.fromEntries(Array.from({ length: 60 }, contact));
    const { page, show } = await open(t, await world(t, { files }));
    await shows(page, '1–25 of 60');
    await page.getByRole('button', { name: 'Next' }).click();
    await shows(page, '26–50 of 60');
    await page.getByLabel('Search names and ids').fill('2059');
    await page.getByRole('button', { name: 'Next' }).waitFor({ state: 'detached' });
    assert.deepEqual(await page.locator('summary strong').allTextContents(), ['Guest 59']);

    await show('View as');
    await page.getByLabel('Narrow the list').fill('2009');
    await page.getByLabel('Who writes').selectOption({ label: 'Guest 9' });
    await shows(page.locator('pre'), 'telegram:2009');
  });

  test('a stranger does not pass for their namesake, and their grant can be taken back', async (t) => {
    const host = await guarded(t, {
      config: settings({ guard: { tools: { cron: ['telegram:1009'] } } }),
    });
    const stranger = { ...STRANGER, name: 'ann' };
    await host.turn(stranger);
    await ruling(host, await host.begin(stranger), 'exec');
    const { page, show } = await open(t, host);
    const dialog = page.getByRole('dialog');
    await page.getByRole('region', { name: 'New here' }).getByText('Tools').click();
    await shows(dialog, 'Tools for ann (telegram:1009)');
    assert.ok(await dialog.getByLabel('cron').isChecked());
    await dialog.press('Escape');

    await show('History');
    await shows(page.locator('.timeline'), 'telegram:1009');
    await page.getByRole('button', { name: 'Grant' }).click();
    await shows(dialog, 'Grant exec to ann (telegram:1009)?');
    await shows(dialog, 'They have no profile');
  });

  test('the second half of a double click neither confirms nor closes a secret', async (t) => {
    const host = await world(t);
    json('sources', 'add', 'bell');
    const { page, show } = await open(t, host);
    const button = (name) => page.getByRole('button', { name, exact: true });
    const clickAgain = (name) => button(name).dispatchEvent('click', { detail: 2 });
    let rotations = 0;
    page.on('request', (request) => (rotations += request.url().endsWith('rotateSource')));
    await show('Intents');
    await button('New secret').click();
    await clickAgain('Make a new secret');
    await page.waitForResponse(`**${OPERATIONS}revisions`);
    assert.equal(rotations, 0);
    await button('Make a new secret').click();
    await clickAgain('Done');
    await button('Copy the secret').click();
    assert.equal(rotations, 1);
  });

  test('"Try it" asks the same question again, after a note has changed', async (t) => {
    const host = await guarded(t);
    const { page, show } = await open(t, host);
    await show('View as');
    await page.getByLabel('Who writes').selectOption({ label: 'bob' });
    await shows(page, 'memory/ferry.md');
    // Otherwise the next minute would bring the note too.
    await page.route(`**${OPERATIONS}revisions`, (route) => route.abort());
    await shows(page, 'The gateway is not answering');
    host.write('memory/tides.md', '---\naudience: family\n---\nHigh tide is at six.\n');
    await until(async () => {
      await page.getByRole('button', { name: 'Try it' }).click();
      return page.getByText('memory/tides.md').first().isVisible();
    });
  });

  test('with several agents, it says whose turn it shows', async (t) => {
    const agents = { entries: { main: { default: true }, scout: {} } };
    const bindings = [{ agentId: 'scout', match: { channel: 'telegram' } }];
    const { page, show } = await open(t, await guarded(t, { config: { agents, bindings } }));
    await show('View as');
    await page.getByLabel('Who writes').selectOption({ label: 'bob' });
    await shows(page, 'The agent scout answers.');
    await page.getByRole('combobox', { name: 'Agent' }).waitFor();
    await show('Intents');
    await page.getByRole('combobox', { name: 'Agent' }).waitFor({ state: 'detached' });
  });

  test("the model's progress shows without a click", needsModel, async (t) => {
    const files = { 'memory/boat.md': '# Boat\nThe kayak is kept in the garden shed.\n' };
    const host = await vaultWorld(t, { files });
    const { page, show } = await open(t, host);
    await show('Health');
    await shows(page, '1 note indexed');
    installModel(host.state);
    await host.prompt({ from: '1001', text: 'Where is the kayak?' });
    await shows(page, 'The model has read 1 of 1 note.');
  });

  test('it says when the gateway does not answer, and then catches up', async (t) => {
    const host = await world(t);
    const { page } = await open(t, host);
    await shows(page, 'Nobody has a profile yet');
    await page.route(`**${OPERATIONS}*`, (route) => route.abort());
    await shows(page, 'The gateway is not answering');
    host.write('memory/contacts/ann.md', '---\nid: telegram:1001\nname: Ann\n---\n');
    await page.unrouteAll();
    await shows(page, 'telegram:1001');
    assert.equal(await page.getByRole('alert').count(), 0);
  });

  test('the browser holds it to its policy, and it takes no state from its opener', async (t) => {
    const { page, origin } = await open(t, await world(t));
    await assert.rejects(
      page.evaluate(() => (document.body.innerHTML = '<b>')),
      /TrustedHTML/,
    );
    const loadImage = (src) =>
      new Promise((resolve) => {
        addEventListener('securitypolicyviolation', (event) => resolve(event.effectiveDirective));
        new Image().src = src;
      });
    assert.equal(await page.evaluate(loadImage, `${origin}/image.png`), 'img-src');

    const opener = await page.context().newPage();
    const name = JSON.stringify({ place: { view: 'health', notice: ['PLANTED'] } });
    const [opened] = await Promise.all([
      opener.waitForEvent('popup'),
      opener.evaluate(([url, name]) => void window.open(url, name), [origin + DOCUMENT, name]),
    ]);
    await shows(opened, 'Nobody has a profile yet');
  });
});
