// A plugin whose `schedule` tool is the quickest way to add a cron job.
export default {
  id: 'scheduler',
  register(api) {
    // The host may load one copy of this file for the service, and another for the tool.
    api.registerService({
      id: 'scheduler',
      start(context) {
        globalThis.cronContext = context;
      },
      stop() {},
    });
    api.registerTool({
      name: 'schedule',
      label: 'Schedule',
      description: 'Adds a job.',
      parameters: { type: 'object', properties: {} },
      async execute(_, job) {
        const details = await globalThis.cronContext.getCron().add(job);
        return { content: [], details };
      },
    });
  },
};
