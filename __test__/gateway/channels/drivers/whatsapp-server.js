// Crabline's WhatsApp server, with the whole dictionary of the protocol. Its own has only the words
// of direct chats, and it hangs up on the client's first question about a group.
import { registerHooks } from 'node:module';
import * as words from '../node_modules/@openclaw/whatsapp/node_modules/baileys/lib/WABinary/constants.js';

/** Keeps these modules apart from the ones that another driver may have loaded. */
const MARK = '?whole-dictionary';
const SERVER = '../node_modules/@openclaw/crabline/dist/src/servers/whatsapp.js';

const addWords = ['SINGLE_BYTE_TOKENS', 'DOUBLE_BYTE_TOKENS']
  .map((table) => `\nObject.assign(${table}, ${JSON.stringify(words[table])});`)
  .join('');

const hooks = registerHooks({
  resolve(specifier, context, next) {
    const isPart = context.parentURL?.endsWith(MARK) && specifier.startsWith('./whatsapp');
    return next(isPart ? specifier + MARK : specifier, context);
  },
  load(url, context, next) {
    const loaded = next(url, context);
    const isDecoder = url.endsWith(`/binary-node.js${MARK}`);
    return isDecoder ? { ...loaded, source: loaded.source + addWords } : loaded;
  },
});
export const { startWhatsAppServer } = await import(SERVER + MARK);
hooks.deregister();
