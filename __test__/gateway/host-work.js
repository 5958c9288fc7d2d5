// What the host is working on, read from the debug lines of its log file. A reply goes out before
// its run is finalised, so the reply alone does not show that a turn has ended.
import fs from 'node:fs';
import { until } from './serve.js';

// iMessage has one id for a message as it comes and another as it ends, so only its chat is taken.
const MESSAGE =
  /"message":"message (received|processed): \S+ (chatId=(?:chat_id:\d+|\S+ messageId=\S+))/;
const SESSION = /"message":"session state: \S+ (sessionKey=\S+) prev=\w+ new=(\w+)/;

/** The message or the session that a line is about, and whether work on it has ended. */
function eventOf(line) {
  const message = MESSAGE.exec(line);
  if (message) return { name: message[2], hasEnded: message[1] === 'processed' };
  const session = SESSION.exec(line);
  return session && { name: session[1], hasEnded: session[2] === 'idle' };
}

/** Each call of the result gives the events that `file` has gained since the last, or since now. */
function follow(file) {
  let position = fs.statSync(file).size;
  return () => {
    const added = fs.readFileSync(file).subarray(position);
    const wholeLines = added.subarray(0, added.lastIndexOf('\n') + 1);
    position += wholeLines.length;
    return wholeLines.toString().split('\n').map(eventOf).filter(Boolean);
  };
}

/** Runs `action`, and then waits for the end of the work that the host began meanwhile. */
export async function finishing(file, action) {
  const newEvents = follow(file);
  const result = await action();
  const unfinished = new Set();
  for (const { name, hasEnded } of newEvents()) {
    if (hasEnded) unfinished.delete(name);
    else unfinished.add(name);
  }
  const isFinished = () => {
    for (const { name, hasEnded } of newEvents()) if (hasEnded) unfinished.delete(name);
    return unfinished.size === 0;
  };
  await until(isFinished, () => `the host to finish ${[...unfinished].join(' and ')}`);
  return result;
}

/** Runs `send`, and waits until the host has taken up a message. */
export async function receiving(file, send) {
  const newEvents = follow(file);
  send();
  const isReceipt = ({ name, hasEnded }) => name.startsWith('chatId=') && !hasEnded;
  await until(() => newEvents().some(isReceipt), 'the host to receive a message');
}
