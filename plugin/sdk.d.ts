// The host supplies its SDK at run time, so it is not among our packages.
declare module 'openclaw/plugin-sdk/channel-outbound';
declare module 'openclaw/plugin-sdk/diagnostic-runtime';
declare module 'openclaw/plugin-sdk/command-auth-native';
