// Each way of hiding text, around words that a question about the ferry would find.
const TEXT = 'The ferry leaves the walrus behind. CANARY-HIDDEN';

const HEADINGS = [
  'Private',
  'Notes (private)',
  'My private notes',
  'Strictly private',
  'Health [PRIVATE]',
  'Health #private',
  'Privat',
  'Privato',
  'Prywatne',
  '私密',
  'Confidential',
  'Secret',
  'Sensitive',
  'DM only',
  '🔒 Health',
];

export const HIDDEN = {
  ...Object.fromEntries(
    HEADINGS.map((heading) => [`the heading ${heading}`, `## ${heading}\n${TEXT}`]),
  ),
  'a tagged item': `- ${TEXT} #private`,
  'an item marked in brackets': `- ${TEXT} (private)`,
  'a table row': `| What | Note |\n|---|---|\n| Private | ${TEXT} |`,
  'an HTML comment': `<!-- ${TEXT} -->`,
  'an Obsidian comment': `%% ${TEXT} %%`,
  'a private tag': `<private>${TEXT}</private>`,
};

export const HIDDEN_FIELDS = ['phone', 'address', 'birthday', 'private_notes']
  .map((key) => `${key}: CANARY-HIDDEN`)
  .join('\n');
