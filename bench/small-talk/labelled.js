/** @param {Record<string, string[]>} byNote the messages that each note answers */
export const labelled = (byNote) =>
  Object.entries(byNote).flatMap(([note, asked]) => asked.map((question) => ({ question, note })));
