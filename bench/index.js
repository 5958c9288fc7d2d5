// `npm run bench [-- suites and sizes] [LOCOMO.json]`: times each path beside its floor, in one run.
import { print, seed } from './measure.js';

const SIZES = {
  household: { contacts: 12, intents: 10, activity: 100, notes: 100 },
  usual: { contacts: 1000, intents: 1000, activity: 10_000, notes: 10_000 },
  tenfold: { contacts: 10_000, intents: 10_000, activity: 100_000, notes: 100_000 },
};
const SUITES = ['profiles', 'continuity', 'intents', 'recall'];

const args = process.argv.slice(2);
const chosen = (names, fallback) => (names.some((name) => args.includes(name)) ? names.filter((name) => args.includes(name)) : fallback);

console.log(`Seed ${seed}, Node ${process.version}`);
for (const size of chosen(Object.keys(SIZES), ['usual'])) {
  for (const suite of chosen(SUITES, SUITES)) {
    const rows = await (await import(`./${suite}.js`)).default(SIZES[size]);
    // The goals are set for the usual size.
    print(`${suite}, ${size} size`, size === 'usual' ? rows : rows.map((row) => ({ ...row, goal: undefined })));
  }
}
const locomo = args.find((arg) => arg.endsWith('.json'));
if (locomo) await (await import('./locomo.js')).default(locomo);
