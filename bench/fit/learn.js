// Linear models, fitted by gradient descent. A row is an object of numbers by the signals' names.

const STEPS = 400;
const RATE = 0.1;

export const weigh = (row, weights) =>
  Object.entries(row).reduce((sum, [name, value]) => sum + value * (weights[name] ?? 0), 0);

const sigmoid = (logOdds) => 1 / (1 + Math.exp(-logOdds));

/**
 * Minimises the examples' weighted loss with Adam. `slopes(scores, example)` gives the slope of an
 * example's loss for the score of each of its rows. `signs` holds a weight at or above zero (1), or
 * at or below it (-1), where the other sign could only be an accident of the data.
 */
function descend(examples, slopes, { penalty, signs = {} }) {
  const places = new Map();
  const placeOf = (name) => places.get(name) ?? places.set(name, places.size).get(name);
  const pack = (row) => {
    const entries = Object.entries(row).filter(([, value]) => value !== 0);
    return {
      places: Int32Array.from(entries, ([name]) => placeOf(name)),
      values: Float64Array.from(entries, ([, value]) => value),
    };
  };
  const packed = examples.map((example) => example.rows.map(pack));
  const names = [...places.keys()];
  const total = examples.reduce((sum, example) => sum + example.weight, 0);
  const weights = new Float64Array(names.length);
  const momentum = new Float64Array(names.length);
  const energy = new Float64Array(names.length);
  const scoreOf = (row) => {
    let score = 0;
    for (let n = 0; n < row.places.length; n++) score += row.values[n] * weights[row.places[n]];
    return score;
  };
  for (let step = 1; step <= STEPS; step++) {
    const gradient = weights.map((weight, at) => (names[at] === 'bias' ? 0 : penalty * weight));
    examples.forEach((example, at) => {
      slopes(packed[at].map(scoreOf), example).forEach((slope, row) => {
        if (slope === 0) return;
        const { places: held, values } = packed[at][row];
        const pull = (slope * example.weight) / total;
        for (let n = 0; n < held.length; n++) gradient[held[n]] += pull * values[n];
      });
    });
    const rate = RATE * 2 * (1 - step / STEPS);
    gradient.forEach((slope, at) => {
      momentum[at] = 0.9 * momentum[at] + 0.1 * slope;
      energy[at] = 0.99 * energy[at] + 0.01 * slope ** 2;
      const spread = Math.sqrt(energy[at] / (1 - 0.99 ** step)) + 1e-9;
      weights[at] -= (rate * momentum[at]) / (1 - 0.9 ** step) / spread;
      if (weights[at] * (signs[names[at]] ?? 0) < 0) weights[at] = 0;
    });
  }
  return Object.fromEntries(names.map((name, at) => [name, weights[at]]));
}

/** Weights by which one of an example's `rows` that `isRight` comes first. */
export function fitRanking(examples, options) {
  const slopes = (scores, { isRight }) => {
    const best = Math.max(...scores);
    const odds = scores.map((score) => Math.exp(score - best));
    const all = odds.reduce((sum, each) => sum + each, 0);
    const right = odds.reduce((sum, each, at) => sum + (isRight[at] ? each : 0), 1e-300);
    return odds.map((each, at) => each / all - (isRight[at] ? each / right : 0));
  };
  return descend(examples, slopes, options);
}

/** Weights by which the best of an example's `rows` scores above zero if it `isWanted`. */
export function fitClassifier(examples, options) {
  const slopes = (scores, { isWanted }) => {
    const best = scores.indexOf(Math.max(...scores));
    return scores.map((score, at) => (at === best ? sigmoid(score) - Number(isWanted) : 0));
  };
  return descend(examples, slopes, options);
}

const FOLDS = 4;

/**
 * A classifier of all examples, and for each `fold` one that has not seen that fold. What is fitted
 * on top of it must meet its scores as they are on new prompts.
 */
export function fitInFolds(examples, options) {
  const without = (fold) => examples.filter((example) => example.fold % FOLDS !== fold);
  const others = Array.from({ length: FOLDS }, (_, fold) => fitClassifier(without(fold), options));
  return { weights: fitClassifier(examples, options), blindTo: (fold) => others[fold % FOLDS] };
}
