// A gateway's start in a process of its own, on the state folder that meaning.js has prepared.
import { StandIn } from '../examples/host.js';
import { untilMeaning } from './meaning-notes.js';
import { asOwner, config } from './vault.js';

// The hooks log to the console.
console.info = console.warn = () => {};
const began = performance.now();
const host = asOwner(new StandIn({ config, workspace: process.argv[2] }));
await host.open();
const wordsMs = performance.now() - began;
await untilMeaning(host);
const meaningMs = performance.now() - began;
await host.stop();
console.log(JSON.stringify({ wordsMs, meaningMs }));
