// A temporary state folder with a config and a workspace, and a stand-in host that works in it.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { StandIn } from '../../examples/host.js';

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const cases = path.join(root, '__test__/cases');

export const isWindows = process.platform === 'win32';
/** The options of a test that cannot run on Windows. */
export const notOnWindows = (why) => ({ skip: isWindows && `not on Windows: it ${why}` });

const isPlain = (value) => value && typeof value === 'object' && !Array.isArray(value);

/** `over` laid over `base`. Arrays replace. */
export function merge(base, over) {
  if (!isPlain(base) || !isPlain(over)) return over;
  const merged = { ...base };
  for (const [key, value] of Object.entries(over)) merged[key] = merge(base[key], value);
  return merged;
}

/** The part of the host's config that holds the profile-injector hook's `settings`. */
export const profiles = (settings) => ({
  hooks: { internal: { entries: { 'profile-injector': settings } } },
});

/** The part of the host's config that holds the plugin's `settings`. */
export const pluginSettings = (settings) => ({
  plugins: { entries: { 'intent-context': { config: settings } } },
});

/** The names of the canaries in `text`, sorted, with repeats. */
export const canaries = (text) =>
  [...text.matchAll(/CANARY-([A-Z0-9-]*[A-Z0-9])/g)].map((match) => match[1]).toSorted();

/** All that a turn is told about the facts of a speaker who has a profile and no facts. */
export const FACTS_LINE =
  '<clawbrief section="facts about the speaker">\nTo remember or forget something about them, ' +
  'use profile_remember or profile_forget, not a note.\n</clawbrief>';

export function write(file, content) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, content);
}

/** Writes a shell script that can be run. */
export function writeScript(file, ...lines) {
  write(file, ['#!/bin/sh', ...lines, ''].join('\n'));
  fs.chmodSync(file, 0o755);
}

/** A temporary folder that lasts until test `t` ends. */
export function scratch(t, prefix = 'clawbrief-test-') {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), prefix)));
  t.after(() => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/**
 * Points this process at a new state folder until test `t` ends, and returns a started host there.
 * `files` are relative to the workspace; `withCases` fills it from `cases/workspace` first.
 * `host.log` has every log line.
 */
export async function world(t, { config = {}, files = {}, withCases = false, ...options } = {}) {
  const state = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'clawbrief-test-')));
  const workspace = path.join(state, 'workspace');
  fs.mkdirSync(workspace);
  if (withCases) fs.cpSync(path.join(cases, 'workspace'), workspace, { recursive: true });
  for (const [name, content] of Object.entries(files)) write(path.join(workspace, name), content);
  const granted = {
    plugins: { entries: { 'intent-context': { hooks: { allowConversationAccess: true } } } },
  };
  config = merge(options.routes?.includes('plugin') === false ? {} : granted, config);
  write(path.join(state, 'openclaw.json'), JSON.stringify(config));
  for (const name of Object.keys(process.env))
    if (/^(OPENCLAW|CLAWVAULT)_|^CLAWBRIEF_MODEL_DIR$/.test(name)) delete process.env[name];
  Object.assign(process.env, { HOME: state, OPENCLAW_STATE_DIR: state });

  const host = new StandIn({ config, workspace, ...options });
  const { info, warn } = console;
  console.info = console.warn = (line) => host.log.push(line);
  t.after(async () => {
    await host.stop();
    Object.assign(console, { info, warn });
    try {
      fs.rmSync(state, { recursive: true, force: true });
    } catch (error) {
      // Windows keeps a folder until nobody watches it, and the engine outlives the test.
      if (!isWindows) throw error;
    }
  });
  const at = (name) => path.resolve(workspace, name);
  return Object.assign(await host.start(), {
    state,
    at,
    read: (name) => fs.readFileSync(at(name), 'utf8'),
    write: (name, content) => write(at(name), content),
    list: (name) => fs.readdirSync(at(name)).toSorted(),
    /** The host as it is once `change` is laid over its config. It is not started again. */
    reconfigured(change) {
      const changed = merge(config, change);
      write(path.join(state, 'openclaw.json'), JSON.stringify(changed));
      return new StandIn({ config: changed, workspace, ...options });
    },
    logged: (pattern) => host.log.filter((line) => pattern.test(line)),
  });
}

/**
 * Every file under `folder` and its bytes, for showing that nothing changed. The history is left
 * out, because an earlier turn's entry is written a moment after it.
 */
export function snapshot(folder) {
  const isHistory = (name) => /(^|[/\\])clawbrief($|[/\\]history)/.test(name);
  const all = fs.readdirSync(folder, { recursive: true });
  const names = all.filter((name) => !isHistory(name)).toSorted();
  return names.map((name) => {
    const file = path.join(folder, name);
    return [name, fs.statSync(file).isFile() && fs.readFileSync(file, 'latin1')];
  });
}
