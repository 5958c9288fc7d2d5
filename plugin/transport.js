// Hands one notification to the host, and says honestly what became of it.
import { spawn } from 'node:child_process';
import { messageOf } from '../handler.js';

/**
 * @typedef {import('../index.d.ts').Dispatch} Dispatch
 * @typedef {Omit<import('../index.d.ts').Report, 'token'>} Outcome
 */

const SDK = 'openclaw/plugin-sdk/channel-outbound';
const BATCH_FILE = /\.(cmd|bat)$/i;
const MAX_STDERR = 2000;

/** @type {(reason: string) => Outcome} */
const refused = (reason) => ({ outcome: 'refused', reason });
/** @type {(reason: string) => Outcome} */
const doubtful = (reason) => ({ outcome: 'doubtful', reason });

/**
 * Never rejects, and settles within the send's timeout.
 * @param {Dispatch} send
 * @param {unknown} cfg the host's config
 * @returns {Promise<Outcome>}
 */
export function deliver(send, cfg) {
  return new Promise((resolve) => {
    const abort = new AbortController();
    const timer = setTimeout(() => {
      resolve(doubtful(`no answer within ${send.timeoutMs} ms`));
      abort.abort();
    }, send.timeoutMs).unref();
    (send.program ? viaProgram(send.program, send, abort.signal) : viaHost(send, cfg))
      .then(resolve, (error) => resolve(doubtful(messageOf(error))))
      .finally(() => clearTimeout(timer));
  });
}

/**
 * @param {Dispatch} send
 * @param {unknown} cfg
 * @returns {Promise<Outcome>}
 */
async function viaHost({ channel, target, account, text }, cfg) {
  let sdk;
  try {
    sdk = await import('openclaw/plugin-sdk/channel-outbound');
  } catch (error) {
    return refused(`cannot load ${SDK}; set openclawBin to send without it (${messageOf(error)})`);
  }
  let wasQueued = false;
  const request = {
    cfg,
    channel,
    to: target,
    accountId: account,
    payloads: [{ text }],
    onDeliveryIntent: () => void (wasQueued = true),
    // This asks the host's queue to let go of a message that provably did not leave. The host marks
    // it as internal, so only its answer is taken to show that it has done so.
    deliveryRetryOwner: 'caller',
  };
  const result = await sdk.sendDurableMessageBatch(request);
  return outcomeOfBatch(result, wasQueued);
}

/**
 * @param {any} result what the host's send gave
 * @param {boolean} wasQueued whether the host put the message into its own queue
 * @returns {Outcome}
 */
function outcomeOfBatch({ status, reason, error, payloadOutcomes = [] }, wasQueued) {
  if (status === 'sent') return { outcome: 'sent' };
  const why = status === 'suppressed' ? `the host suppressed it (${reason})` : messageOf(error);
  const custody = error?.queueCustody ?? (wasQueued && status === 'failed' ? 'held' : 'released');
  if (custody !== 'released') return doubtful(`${why}; the host's queue may still deliver it`);
  const whole = { status, reason, sentBeforeError: error?.sentBeforeError };
  return [whole, ...payloadOutcomes].some(mayHaveLeft) ? doubtful(why) : refused(why);
}

/** @param {{ status: string, reason?: string, sentBeforeError?: boolean }} part */
function mayHaveLeft({ status, reason, sentBeforeError }) {
  const wasStopped = status === 'failed' || status === 'suppressed';
  return !wasStopped || sentBeforeError || reason === 'adapter_returned_no_identity';
}

/**
 * @param {string} program
 * @param {Dispatch} send
 * @param {AbortSignal} signal
 * @returns {Promise<Outcome>}
 */
async function viaProgram(program, send, signal) {
  if (!BATCH_FILE.test(program)) return run(program, argumentsFor(send), signal);
  let start;
  try {
    // cmd.exe would take parts of a message for commands, so the program behind the file is run.
    const sdk = await import('openclaw/plugin-sdk/windows-spawn');
    start = sdk.resolveWindowsSpawnProgram({ command: program, platform: 'win32' });
  } catch (error) {
    return refused(`cannot run openclawBin: ${messageOf(error)}`);
  }
  return run(start.command, [...start.leadingArgv, ...argumentsFor(send)], signal);
}

/**
 * @param {string} program
 * @param {string[]} args
 * @param {AbortSignal} signal
 * @returns {Promise<Outcome>}
 */
function run(program, args, signal) {
  return new Promise((resolve) => {
    let stderr = '';
    try {
      const child = spawn(program, args, {
        stdio: ['ignore', 'ignore', 'pipe'],
        signal,
        killSignal: 'SIGKILL',
        windowsHide: true,
      });
      child.on('error', (error) => {
        const why = `cannot run openclawBin: ${error.message}`;
        resolve(child.pid ? doubtful(why) : refused(why));
      });
      child.stderr?.setEncoding('utf8');
      child.stderr?.on('data', (data) => (stderr = (stderr + data).slice(-MAX_STDERR)));
      /** @type {(code: number | null, killedBy: string | null) => void} */
      const ended = (code, killedBy) => {
        child.stderr?.destroy();
        resolve(outcomeOfExit(code, killedBy, stderr));
      };
      child.on('close', ended);
      // A process that it left running can keep stderr open, and then `close` never comes.
      child.on('exit', (code, killedBy) => setTimeout(ended, 200, code, killedBy).unref());
    } catch (error) {
      resolve(refused(`cannot run openclawBin: ${messageOf(error)}`));
    }
  });
}

/** @param {Dispatch} send */
function argumentsFor({ channel, target, account, text }) {
  // OpenClaw picks options such as --help and --profile out of the whole line before it parses the
  // command.
  const looksLikeOption = /^--?[a-z][\w-]*(=|$)|^--$/i.test(text);
  const message = looksLikeOption ? [`--message=${text}`] : ['-m', text];
  const login = account ? ['--account', account] : [];
  return ['message', 'send', '--channel', channel, '--target', target, ...message, ...login];
}

/**
 * @param {number | null} code
 * @param {string | null} killedBy
 * @param {string} stderr
 * @returns {Outcome}
 */
function outcomeOfExit(code, killedBy, stderr) {
  if (code === 0) return { outcome: 'sent' };
  // A shell wrapper reports its child's death by a signal as 128 plus that signal's number.
  const wasKilled = code === null || (code > 128 && code < 160);
  if (wasKilled) return doubtful(`openclawBin was killed (${killedBy ?? code})`);
  return refused(`openclawBin exited with ${code}: ${stderr.trim().split('\n').at(-1)}`);
}
