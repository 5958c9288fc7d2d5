// What each prompt counts for in a fit.

/** What all prompts of one kind count for together, in each group of sets. */
const IMPORTANCE = {
  few: { question: 0.2, plain: 0.1, idle: 0.3, unanswerable: 0.3 },
  small: { question: 1, plain: 0.25, idle: 1, unanswerable: 1 },
  buried: { question: 1, plain: 0.25, idle: 1, unanswerable: 1 },
  locomo: { question: 4, idle: 0.3 },
};

export const isQuestion = (prompt) => prompt.kind === 'question';

/** Questions without a style nearly all share words with their notes, and there are many of them. */
export const isPlain = (prompt) => isQuestion(prompt) && !prompt.style && !prompt.isFoundBy;

/** Gives each prompt a `weight`. */
export function weighted(prompts) {
  const kindOf = (prompt) => (isPlain(prompt) ? 'plain' : prompt.kind);
  const keyOf = (prompt) => `${prompt.group} ${kindOf(prompt)}`;
  const counts = new Map();
  for (const key of prompts.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return prompts.map((prompt) => ({
    ...prompt,
    weight: IMPORTANCE[prompt.group][kindOf(prompt)] / counts.get(keyOf(prompt)),
  }));
}

/** The same weights, with a gate that is always open. */
export const ungated = (weights, judgement) => ({
  ...weights,
  [judgement]: { ...weights[judgement], wanted: { bias: 1 }, answerable: { bias: 1 } },
});
