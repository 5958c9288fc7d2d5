// Runs a command in a real pseudo-terminal, and answers its questions as a person would.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { stripVTControlCharacters } from 'node:util';
import { until } from './wait.js';

const SCRIPT = spawnSync('sh', ['-c', 'command -v script'], { encoding: 'utf8' }).stdout?.trim();

/** The options of a test that needs a terminal. */
export const needsTerminal = {
  skip: (process.platform !== 'linux' || !SCRIPT) && "it needs Linux's `script`",
};

/** The real host takes a while over an install. */
const PATIENCE_MS = 120_000;

export const DOWN = '\x1b[B';
export const ENTER = '\r';
export const CTRL_C = '\x03';

/** `command` is a line for the shell. The terminal is closed when test `t` ends. */
export function inTerminal(t, command, options) {
  const line = `/bin/stty cols 200 rows 50; ${command}`;
  const child = spawn(SCRIPT, ['-qec', line, '/dev/null'], options);
  const closed = once(child, 'close');
  t.after(() => child.kill());
  let raw = '';
  let answered = 0;
  child.stdout.setEncoding('utf8').on('data', (text) => (raw += text));
  const text = (from = 0) => stripVTControlCharacters(raw.slice(from)).replaceAll('\r', '');
  const failure = (what) => new Error(`${what}. The terminal shows:\n${text()}`);
  return {
    /** Waits until `question` has been printed since the last answer, and types `keys`. */
    async type(question, keys) {
      const isAsked = () => question.test(text(answered));
      await until(() => isAsked() || child.exitCode !== null, `${question}`, PATIENCE_MS).catch(
        () => {},
      );
      if (!isAsked()) throw failure(`${question} was not asked`);
      answered = raw.length;
      child.stdin.write(keys);
    },
    /** Answers each [question, line] in turn. */
    async answer(...dialogue) {
      for (const [question, answer] of dialogue) await this.type(question, answer + ENTER);
    },
    async end() {
      await until(() => child.exitCode !== null, 'the end', PATIENCE_MS).catch(() => {
        throw failure('the command did not end');
      });
      const [code] = await closed;
      return { code, raw, text: text() };
    },
  };
}
