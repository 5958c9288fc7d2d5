// Stands in for the one module of OpenClaw's SDK that clawbrief imports, where there is no
// OpenClaw.
import { register } from 'node:module';

let lent;

/** What the plugin imports, once sdk-resolver.js has led it here. */
export const sendDurableMessageBatch = (request) => lent(request);

/** From now on, this process's durable sends go to `send`, which answers as the host's does. */
export function lendSend(send) {
  if (!lent) register('./sdk-resolver.js', import.meta.url);
  lent = send;
}
