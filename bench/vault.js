// What the recall benchmarks share: a host with a vault, asked through the plugin by its owner.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { freshHost } from './measure.js';

const OWNER = '1001';
const MEMORY = /^- .*\.md, \d{4}-\d\d-\d\d\): .*$/gm;
export const config = {
  commands: { ownerAllowFrom: [`telegram:${OWNER}`] },
  plugins: { entries: { 'intent-context': { hooks: { allowConversationAccess: true } } } },
};

/** Writes notes, given by their paths, and returns the files. */
export function writeNotes(vault, notes) {
  return Object.entries(notes).map(([name, text]) => {
    const file = path.join(vault, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text);
    return file;
  });
}

/**
 * A host that is not yet started, with an empty vault. `ask` gives the lines that the owner's
 * message recalls.
 */
export function vaultHost() {
  const host = freshHost(config);
  const vault = path.join(host.workspace, 'memory');
  writeNotes(vault, { '.clawvault.json': '{}', 'ready.md': 'Zzyzx.' });
  const ask = async (text) => (await host.prompt({ from: OWNER, text })).match(MEMORY) ?? [];
  const until = async (text, pause = 1) => {
    for (
      const deadline = Date.now() + 120_000;
      (await ask(text)).length === 0;
      await sleep(pause)
    ) {
      if (Date.now() > deadline)
        throw new Error(`nothing was recalled for "${text}"\n${host.log.join('\n')}`);
    }
  };
  /** Starts the host, and waits for its index. */
  const open = async () => {
    await host.start();
    await until('zzyzx');
  };
  return Object.assign(host, { vault, ask, until, open });
}

export const percent = (part, whole) => `${((100 * part) / whole).toFixed(1)}%`;
