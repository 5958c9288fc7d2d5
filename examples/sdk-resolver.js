// A module hook that leads the plugin's import of OpenClaw's SDK to sdk.js.
export function resolve(name, context, next) {
  if (name !== 'openclaw/plugin-sdk/channel-outbound') return next(name, context);
  return { url: new URL('sdk.js', import.meta.url).href, shortCircuit: true };
}
