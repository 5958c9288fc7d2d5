// A plugin whose `/owners` asks the host whether each of its `entries` makes telegram:1001 an
// owner. Only inside a gateway does the host know its channels' prefixes.
import { resolveCommandAuthorization } from 'openclaw/plugin-sdk/command-auth-native';

const ctx = {
  Provider: 'telegram',
  Surface: 'telegram',
  SenderId: '1001',
  From: 'telegram:1001',
  ChatType: 'direct',
};

function makesOwner(entry) {
  const cfg = { commands: { ownerAllowFrom: [entry] } };
  return resolveCommandAuthorization({ ctx, cfg, commandAuthorized: true }).senderIsOwner;
}

export default {
  id: 'owner-probe',
  register(api) {
    const { entries } = api.pluginConfig;
    api.registerCommand({
      name: 'owners',
      description: 'Probe',
      requireAuth: false,
      handler: () => ({ text: entries.map(makesOwner).join() }),
    });
  },
};
