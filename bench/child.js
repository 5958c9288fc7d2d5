// The process in which index.js runs one suite.
const [module, argument] = process.argv.slice(2);
// The hooks log to the console.
console.info = console.warn = () => {};
// Ending in this way removes the temporary folders.
for (const event of ['SIGINT', 'SIGTERM', 'disconnect']) process.on(event, () => process.exit());
const { default: suite } = await import(`./${module}.js`);
const rows = await suite(JSON.parse(argument));
process.send(rows ?? [], () => process.disconnect());
