// Stands in for the plugin that clawbrief replaces. It tells the model a canary.
export default {
  id: 'intent-context',
  register(api) {
    api.on('before_prompt_build', () => ({ prependContext: 'CANARY-OLD-INTENT-CONTEXT' }));
  },
};
