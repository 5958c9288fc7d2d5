// claude-cli on Telegram. The rig's own mock plays the channel.
import { BOB, OWNER, ROOM } from '../../household.js';
import { useClaude } from '../claude.js';

const chat = (id) => ({ id: String(id), chatId: String(id) });

export async function connect(gw, t) {
  await useClaude(gw, t);
  return {
    channel: 'telegram',
    config: {},
    owner: chat(OWNER),
    bob: chat(BOB),
    room: chat(ROOM),
    isConnected: gw.isConnected,
    dm: (person, text) => gw.dm(Number(person.id), text),
    say: (room, person, text) => gw.group(Number(room.id), Number(person.id), text),
  };
}
