// The guard's household, with what its people do about their facts.
import fs from 'node:fs';
import path from 'node:path';
import { lendSend } from '../../examples/sdk.js';
import { guarded } from './guard.js';
import { canaries } from './world.js';

export const direct = (from, channel = 'telegram') => ({
  from,
  channel,
  key: `agent:main:${channel}:direct:${from}`,
});

/** The files of private facts under the state folder `state`. */
export function privateFiles(state) {
  const folder = path.join(state, 'clawbrief/facts/main');
  const names = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
  return names.filter((name) => name.endsWith('.md')).map((name) => path.join(folder, name));
}

/** `texts` as the lines of old facts. */
export const factLines = (texts) => texts.map((text) => `- 2026-03-01: ${text}\n`).join('');

export async function withFacts(t, options = {}) {
  let command;
  const api = { registerCommand: (given) => (command = given) };
  const host = await guarded(t, { ...options, api });
  /** What went to another chat than the one that asked. */
  const asides = [];
  lendSend(async ({ to, accountId, payloads }) => {
    asides.push({ to, text: payloads[0].text, ...(accountId && { accountId }) });
    return { status: 'sent' };
  });
  async function brief(who, args) {
    const { channel, senderId, sessionKey, chatId } = host.context(who);
    const context = { channel, senderId, sessionKey, from: `${channel}:${chatId}`, args };
    return (await command.handler({ ...context, accountId: who.account })).text;
  }
  const linkLine = async (who) => /`\/brief (link \w+)`/.exec(await brief(who, 'link'))[1];
  return Object.assign(host, {
    asides,
    command,
    brief,
    linkLine,
    link: async (one, other) => brief(other, await linkLine(one)),
    remember: (who, text, more) => host.tool('profile_remember', { text, ...more }, who),
    forget: (who, text, more) => host.tool('profile_forget', { text, ...more }, who),
    /** The canaries `FACT-…` that a turn is told, without that word. */
    async facts(who, text) {
      const told = canaries((await host.turn({ ...who, text })).told);
      return told.filter((name) => name.startsWith('FACT-')).map((name) => name.slice(5));
    },
    privateFile: (id) =>
      privateFiles(host.state).find((file) => path.basename(file).includes(`-${id}.`)),
  });
}
