// A channel on which no message can leave. It fails as a refused connection does, and opens none.
const id = 'unreachable';

const channel = {
  id,
  meta: { id, label: id, selectionLabel: id, docsPath: `/channels/${id}`, blurb: id },
  capabilities: { chatTypes: ['direct'] },
  config: { listAccountIds: () => ['default'], resolveAccount: () => ({ accountId: 'default' }) },
  outbound: {
    deliveryMode: 'direct',
    async sendText() {
      throw Object.assign(new Error('no connection'), { code: 'ECONNREFUSED', syscall: 'connect' });
    },
  },
};

export default { id, register: (api) => api.registerChannel({ plugin: channel }) };
