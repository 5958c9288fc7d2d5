// What the recall benchmarks share: a host with a vault, asked through the plugin by its owner.
import fs from 'node:fs';
import path from 'node:path';
import { until } from '../__test__/support/wait.js';
import { freshHost } from './measure.js';

export const INDEX_TIMEOUT_MS = 120_000;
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

/** Adds `ask`, which gives the lines that the owner's message recalls, with paths from the vault. */
export function asOwner(host, owner = OWNER) {
  const ask = async (text) => {
    const lines = (await host.prompt({ from: owner, text })).match(MEMORY) ?? [];
    return lines.map((line) => line.replace(' (memory/', ' ('));
  };
  const untilRecalled = (text) => {
    const isRecalled = async () => (await ask(text)).length > 0;
    return until(isRecalled, () => `"${text}"\n${host.log.join('\n')}`, INDEX_TIMEOUT_MS);
  };
  /** Starts the host, and waits for its index. */
  const open = async () => {
    await host.start();
    await untilRecalled('zzyzx');
  };
  return Object.assign(host, { ask, untilRecalled, open });
}

/** A host that is not yet started, with an empty vault. */
export function vaultHost() {
  const host = freshHost(config);
  const vault = path.join(host.workspace, 'memory');
  writeNotes(vault, { '.clawvault.json': '{}', 'ready.md': 'Zzyzx.' });
  return Object.assign(asOwner(host), { vault });
}

export const percent = (part, whole) => `${((100 * part) / whole).toFixed(1)}%`;

export const printRow = (cells) => console.log(`| ${cells.join(' | ')} |`.replaceAll('  ', ' '));

/** Begins a Markdown table. */
export function printHeading(title, columns) {
  console.log(`\n${title}\n`);
  printRow(columns);
  console.log(`|${'---|'.repeat(columns.length)}`);
}
