// Debian's Chromium, headless, on the Brief tab of a gateway's Control UI.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { OPERATIONS } from '../support/page.js';
import { write } from '../support/world.js';

const CHROMIUM = '/usr/bin/chromium';
const DRIVER = new URL('node_modules/playwright-core', import.meta.url);
export const hasBrowser = fs.existsSync(CHROMIUM) && fs.existsSync(DRIVER);
/** The options of a test that needs the browser. Without it the test is skipped, but fails in CI. */
export const needsBrowser = { skip: !hasBrowser && !process.env.CI && "needs Debian's chromium" };
const TIMEOUT_MS = 60_000;

/** A browser with a new profile, which goes when the process ends. */
export async function launch({ blocksThirdPartyCookies = true, ...options } = {}) {
  const { chromium } = await import('playwright-core');
  const profile = fs.mkdtempSync(path.join(os.tmpdir(), 'clawbrief-chromium-'));
  process.on('exit', () => fs.rmSync(profile, { recursive: true, force: true, maxRetries: 5 }));
  const preferences = { profile: { cookie_controls_mode: Number(blocksThirdPartyCookies) } };
  write(path.join(profile, 'Default/Preferences'), JSON.stringify(preferences));
  const browser = await chromium.launchPersistentContext(profile, {
    executablePath: CHROMIUM,
    env: { HOME: profile, PATH: '/usr/bin:/bin' },
    viewport: { width: 1280, height: 900 },
    ...options,
  });
  browser.setDefaultTimeout(TIMEOUT_MS);
  return browser;
}

export const shows = (within, text) => within.getByText(text).first().waitFor();

export const originOf = (gw) => `http://127.0.0.1:${gw.config.gateway.port}`;

/** Signs in to the Control UI, which is the `shell`, and gives the tab's frame as `page`. */
export async function openTab(gw, options) {
  const browser = await launch(options);
  const [shell] = browser.pages();
  /** What the page threw, and what its content security policy stopped. */
  const faults = [];
  shell.on('pageerror', (error) => /intent-context/.test(error.stack) && faults.push(error.stack));
  shell.on('console', (line) => {
    const isOurs = line.location().url.includes('/intent-context/ui');
    if (isOurs && /Content Security|Trusted/.test(line.text())) faults.push(line.text());
  });
  /** The text of each answer to an operation. One that a reload cut off has none. */
  const answers = [];
  shell.on('response', (response) => {
    if (response.url().includes(OPERATIONS)) answers.push(response.text().catch(() => ''));
  });
  await shell.goto(`${originOf(gw)}/brief#token=${gw.config.gateway.auth.token}`);
  const page = shell.frameLocator('iframe.plugin-tab-embed__frame');
  const button = (name, within = page) => within.getByRole('button', { name, exact: true });
  const dialog = page.getByRole('dialog');
  await button('People').waitFor();
  return {
    browser,
    shell,
    page,
    dialog,
    faults,
    answered: async () => (await Promise.all(answers)).join('\n'),
    button,
    show: (view) => button(view, page.getByRole('navigation')).click(),
    /** The row of a list that has `text`. */
    row: (text) => page.locator('main .card > li').filter({ hasText: text }),
    fill: (label, text) => dialog.getByLabel(label, { exact: true }).fill(text),
    /** Presses a button of the open dialog, and waits for that to close. */
    async confirm(name) {
      await button(name, dialog).click();
      await dialog.waitFor({ state: 'detached' }).catch(async (cause) => {
        throw new Error(`the dialog stayed open:\n${await dialog.innerText()}`, { cause });
      });
      const ok = button('OK');
      if (await ok.isVisible()) await ok.click();
    },
  };
}
