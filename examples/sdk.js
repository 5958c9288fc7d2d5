// Stands in for the one module of OpenClaw's SDK that clawbrief imports, where there is no
// OpenClaw.
import { register } from 'node:module';

const KEY = 'clawbrief stand-in send';
const url = (source) => `data:text/javascript,${encodeURIComponent(source)}`;
const sdk = url(
  `export const sendDurableMessageBatch = (request) => globalThis[Symbol.for('${KEY}')](request);`,
);

/** From now on, this process's durable sends go to `send`, which answers as the host's does. */
export function lendSend(send) {
  if (!globalThis[Symbol.for(KEY)]) {
    register(
      url(`export const resolve = (name, context, next) =>
      name === 'openclaw/plugin-sdk/channel-outbound' ? { url: ${JSON.stringify(sdk)}, shortCircuit: true } : next(name, context);`),
    );
  }
  globalThis[Symbol.for(KEY)] = send;
}
