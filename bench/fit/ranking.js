// Fits the order of passages, and the few numbers that have no slope to follow.
import { fitRanking } from './learn.js';
import { isQuestion, ungated, weighted } from './prompts.js';

/** A word of the message, or nearness in meaning, never counts against a passage. */
const SIGNS = Object.fromEntries(
  ['own', 'own_alike', 'asked', 'heading', 'title', 'before', 'after', 'two_away', 'share']
    .concat('paired', 'label', 'title_named', 'note', 'note_share', 'dated', 'tells_when')
    .concat('meaning', 'meaning_before', 'meaning_after', 'meaning_of_note')
    .map((name) => [name, 1]),
);
/** A value is changed only for a gain of this share of the questions. Less is chance. */
const LEAST_GAIN = 0.001;

/** The questions whose candidates hold an answer. */
async function answerable(study, weights, judgement) {
  const asked = await study.ask(weights, judgement, 'candidates', isQuestion);
  const examples = weighted(asked).map((prompt) => ({
    weight: prompt.weight,
    rows: prompt.candidates.map((candidate) => candidate.signals),
    isRight: prompt.candidates.map((candidate) => prompt.isAnsweredBy(candidate.line)),
  }));
  return examples.filter((example) => example.isRight.includes(true));
}

export async function fitOrder(study, weights, judgement) {
  const examples = await answerable(study, weights, judgement);
  weights[judgement].rank = fitRanking(examples, { penalty: 5e-5, signs: SIGNS });
}

/** The line through the cosines of answers, against their share of the message's words. */
export async function fitAssumedMeaning(study, weights) {
  const examples = await answerable(study, weights, 'by_meaning');
  const answers = examples.map(({ rows, isRight }) => rows[isRight.indexOf(true)]);
  const mean = (of) => answers.reduce((sum, row) => sum + of(row), 0) / answers.length;
  const usualShare = mean((row) => row.share);
  const share =
    mean((row) => (row.share - usualShare) * row.meaning) /
    mean((row) => (row.share - usualShare) ** 2);
  weights.assumed_meaning = { base: mean((row) => row.meaning) - share * usualShare, share };
}

/** The weighted share of the questions that are answered, where finding the note counts for half. */
async function success(study, weights, judgement) {
  const asked = await study.ask(ungated(weights, judgement), judgement, 'lines', isQuestion);
  const marks = weighted(asked).map(
    ({ weight, lines, isAnsweredBy, isFoundBy = isAnsweredBy }) => ({
      weight,
      mark: (Number(lines.some(isFoundBy)) + Number(lines.some(isAnsweredBy))) / 2,
    }),
  );
  const sum = (of) => marks.reduce((all, each) => all + of(each), 0);
  return sum(({ weight, mark }) => weight * mark) / sum(({ weight }) => weight);
}

/** Sets each of `holder`'s numbers in turn to the first of its `choices` that none beats. */
export async function choose(study, weights, judgement, holder, choices) {
  for (const [name, values] of Object.entries(choices)) {
    const results = [];
    for (holder[name] of values) results.push(await success(study, weights, judgement));
    const enough = Math.max(...results) - LEAST_GAIN;
    holder[name] = values[results.findIndex((result) => result >= enough)];
  }
}
