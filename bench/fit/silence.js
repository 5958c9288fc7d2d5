// Fits the gate, and the two classifiers that tell it whether a message is about one's own affairs.
import { createHash } from 'node:crypto';
import { outcomes } from '../households.js';
import { fitClassifier, fitInFolds, weigh } from './learn.js';
import { isPlain, isQuestion, ungated, weighted } from './prompts.js';

/** A feature of wording that fewer prompts have is not learned, so none can serve one prompt. */
const LEAST_PROMPTS = 12;
/** The gate never opens at longer odds than about one in seven, however few idle prompts pass. */
const LEAST_BAR = -2;
const SIGNS = {
  ...Object.fromEntries(
    ['wording', 'affairs', 'found', 'found_specific', 'found_in_title', 'found_as_name']
      .concat('share', 'dated', 'tells_when', 'meaning', 'meaning_lead')
      .map((name) => [name, 1]),
  ),
  ...Object.fromEntries(
    ['missing', 'unknown', 'missing_names', 'crowding'].map((name) => [name, -1]),
  ),
};
/** LoCoMo's questions are all worded alike, and about other people. */
const LOCOMO_SHARE = 0.1;

/** A household's questions share a fold, since they share their subjects. */
function foldOf(prompt) {
  const key = prompt.kind === 'idle' ? prompt.text : prompt.name;
  return createHash('sha256').update(key).digest()[0];
}

/** Each text once, labelled by whether it is about the speaker's own affairs. */
function labelled(prompts) {
  const distinct = [...new Map(prompts.map((prompt) => [prompt.text, prompt])).values()];
  return distinct.map((prompt) => ({
    prompt,
    isWanted: prompt.kind !== 'idle',
    fold: foldOf(prompt),
    weight: prompt.kind !== 'idle' && prompt.group === 'locomo' ? LOCOMO_SHARE : 1,
  }));
}

const rowOf = (features) => Object.fromEntries(features.map((feature) => [feature, 1]));

function fitWording(prompts) {
  const examples = labelled(prompts);
  const counts = new Map();
  for (const { prompt, weight } of examples) {
    // Nothing of LoCoMo's wording may enter the project.
    if (weight === LOCOMO_SHARE) continue;
    for (const feature of new Set(prompt.pairings.wordings.flat()))
      counts.set(feature, (counts.get(feature) ?? 0) + 1);
  }
  const isCommon = (feature) => counts.get(feature) >= LEAST_PROMPTS;
  const withRows = examples.map((example) => ({
    ...example,
    rows: example.prompt.pairings.wordings.map((features) => rowOf(features.filter(isCommon))),
  }));
  return fitInFolds(withRows, { penalty: 1e-3 });
}

function fitAffairs(prompts, vectors) {
  const withRows = labelled(prompts).map((example) => ({
    ...example,
    rows: [{ ...vectors.get(example.prompt.text), bias: 1 }],
  }));
  return fitInFolds(withRows, { penalty: 1e-4 });
}

const isAnswered = (prompt) => isQuestion(prompt) && prompt.lines.some(prompt.isAnsweredBy);

const logOdds = (prompt, test) => Math.max(...prompt.rows.map((row) => weigh(row, test)));

/** The log odds that this share of the prompts exceed. */
function barFor(prompts, test, share) {
  const all = prompts.map((prompt) => logOdds(prompt, test)).toSorted((a, b) => b - a);
  return all[Math.floor(share * all.length)];
}

/** One of the gate's tests. Where the lines miss the answer, it matters little if they are shown. */
function fitTest(prompts, unwantedKind) {
  const examples = weighted(prompts)
    .filter((prompt) => isAnswered(prompt) || prompt.kind === unwantedKind)
    .filter((prompt) => prompt.rows.length > 0)
    .map((prompt) => ({ ...prompt, isWanted: isQuestion(prompt) }));
  return fitClassifier(examples, { penalty: 2e-4, signs: SIGNS });
}

/**
 * Fits the gate, and gives each group's outcomes. `mostIdle` is the share of idle prompts that may
 * recall something in each group. `mostLost` is the share of answers that may be lost to silence
 * the questions that have none.
 */
export async function fitSilence(study, weights, judgement, { mostIdle, mostLost }) {
  const prompts = await study.ask(weights, judgement, 'pairings');
  const questions = await study.ask(ungated(weights, judgement), judgement, 'lines', isQuestion);
  for (const prompt of prompts) prompt.lines = isQuestion(prompt) ? questions.shift().lines : [''];

  const wording = fitWording(prompts);
  weights.wording = wording.weights;
  const affairs = judgement === 'by_meaning' ? fitAffairs(prompts, study.vectors) : undefined;
  if (affairs)
    weights.affairs = study.vectors.get(prompts[0].text).map((_, at) => affairs.weights[at]);
  for (const prompt of prompts) {
    const { wordings, pairings } = prompt.pairings;
    const fold = foldOf(prompt);
    const ownAffairs = affairs ? weigh(study.vectors.get(prompt.text), affairs.blindTo(fold)) : 0;
    prompt.rows = pairings.map(({ sentence, signals }) => ({
      ...signals,
      wording: weigh(rowOf(wordings[sentence]), wording.blindTo(fold)),
      affairs: ownAffairs,
    }));
  }

  const answerable = fitTest(prompts, 'unanswerable');
  const answered = prompts.filter((prompt) => prompt.style && isAnswered(prompt));
  answerable.bias -= barFor(answered, answerable, 1 - mostLost);
  const wanted = fitTest(prompts, 'idle');
  for (const prompt of prompts) if (logOdds(prompt, answerable) <= 0) prompt.rows = [];
  const bars = Object.entries(mostIdle).map(([group, share]) => {
    const idle = prompts.filter((prompt) => prompt.group === group && prompt.kind === 'idle');
    return barFor(idle, wanted, share);
  });
  wanted.bias -= Math.max(...bars, LEAST_BAR);
  Object.assign(weights[judgement], { wanted, answerable });

  const gated = prompts
    .filter((prompt) => !isPlain(prompt))
    .map((prompt) => (logOdds(prompt, wanted) > 0 ? prompt : { ...prompt, lines: [] }));
  const ofGroup = (group) => outcomes(gated.filter((prompt) => prompt.group === group));
  return Object.fromEntries(
    [...new Set(prompts.map((prompt) => prompt.group))].map((group) => [group, ofGroup(group)]),
  );
}
