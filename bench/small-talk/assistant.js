// Notes as an agent keeps them for an invented freelancer: long, on many subjects each, with few
// titles. Model-written and model-labelled.
import { labelled } from './labelled.js';

export const notes = {
  'MEMORY.md':
    "# Long-term memory\n\n## About Dara\n\nDara is a freelance translator, Polish and Czech into English, and lives in Leeds with her partner Owen. She is vegetarian and cannot stand coriander. She works best before noon and does not want calls on Fridays.\n\n## Preferences\n\n- Short answers, no emoji\n- Aisle seat on planes, quiet coach on trains\n- Shoe size 39, ring size M\n\n## People\n\nHer sister Ola lives in Gdańsk and has twins, Kuba and Zosia, who turn six on 30 April. Her accountant is Farouk at Bellweather, who prefers email. Owen's mother Glenys is in a care home in Wrexham, and they go every other Sunday.",
  '2026-03-02.md':
    '# 2026-03-02\n\nDara finished the turbine manual for Voltex and sent invoice 114 for 2,300. They usually take two months to pay. She said that she will not accept another rush job from them for under 14p a word.\n\nThe washing machine stopped draining. Owen found a coin in the filter and it works again. If it happens again, the filter is behind the flap at the bottom right.',
  '2026-03-05.md':
    '# 2026-03-05\n\nThe optician says her left eye has got worse, now -2.75. New glasses will be ready in ten days. She was told to take a break from the screen every twenty minutes.\n\nWe compared energy tariffs and switched to Octant on a twelve month fix, at 96 a month by direct debit. The meter reading was 48211.',
  '2026-03-09.md':
    '# 2026-03-09\n\nLong talk about whether to move. Owen was offered a post in Bristol and has until the end of the month to answer. Dara worries about leaving the choir and the allotment. They agreed to spend a weekend there first and look at Totterdown.\n\nShe asked me to stop suggesting meditation apps.',
  '2026-03-12.md':
    '# 2026-03-12\n\nThe laptop would not wake, and she lost an hour of work. Set up hourly backups to the grey drive, with a weekly copy to Backblaze. The recovery key is printed out and kept in the red folder with the birth certificates.\n\nA parking fine came for 35, which doubles after the 26th. She wants to appeal because the sign was hidden by a hedge.',
  '2026-03-16.md':
    '# 2026-03-16\n\nBlood results are back: iron is low, everything else is normal. Dr Amin prescribed ferrous fumarate, one a day with orange juice and never with tea. Retest in twelve weeks.\n\nThe cat, Pickle, was sick twice. They are trying him on the sensitive food from the vet.',
  '2026-03-20.md':
    "# 2026-03-20\n\nBooked Trattoria Nino for their tenth anniversary, 8 pm on 11 April, a table by the window. Owen must not know. She has ordered him a second-hand Pentax and is hiding it at Jude's.\n\nChoir has moved to St Chad's while the hall roof is mended. They are learning the Fauré Requiem for a concert in June.",
  'projects/novel.md':
    '# The Salt Orchard\n\nA novel by Hana Veselá, for Marlin Press. The editor is Imogen. The full draft is due on 1 September, and the fee is 6,500 in three parts.\n\nDara has reached chapter nine of twenty-two. She decided to keep the nicknames in Czech and to use no footnotes. The author answers queries slowly, so they are sent in batches.',
  'projects/allotment.md':
    '# Allotment\n\nPlot 27, at 42 a year, paid each October. The gate opens with 1966. Water is turned off from November to March.\n\nSlugs ate all the lettuces last year, and wool pellets did nothing. Potatoes go in at Easter. Bill on the next plot lends out his rotavator for a bottle of stout.',
  'money.md':
    '# Money\n\nShe puts 25% of every payment aside for tax, in the Monzo pot. The next instalment is due on 31 July. Farouk says that the desk and a fifth of the heating can be claimed.\n\nThe pension is with Nestor, 200 a month. The student loan should be cleared in 2028.',
  'lessons.md':
    '# Lessons\n\n- Always confirm the word count before quoting. The Brno agency counts the source, and the others count the target.\n- Never book the 7:15 to London, which is cancelled one day in three.\n- Dara gets migraines after red wine. Sumatriptan works if she takes it at once.',
};

export const tuning = labelled({
  'MEMORY.md': [
    'what size shoes do i wear',
    'when are the twins birthdays',
    'whos my accountant again',
    'where does glenys live',
    'which herb do i hate',
    'book me a seat on the train to york',
    'how old are olas kids',
    'can you schedule a call for friday',
    'whats my sisters town called',
    'how does farouk like to be contacted',
  ],
  '2026-03-02.md': [
    'has voltex paid yet',
    'how much was invoice 114',
    'washing machine wont drain again',
    'whats my minimum rate for rush work',
    'where is the filter on the washer',
    'voltex want another manual by monday, should i say yes',
    'how did owen fix the washing machine',
  ],
  '2026-03-05.md': [
    'are my glasses ready',
    'whats my eye prescription',
    'who is our energy supplier',
    'last meter reading',
    'how much is the electric each month',
    'what did the opticain say',
    'how long is the tarrif fixed for',
  ],
  '2026-03-09.md': [
    'when does owen have to decide about bristol',
    'which area did we want to look at',
    'still not sure about the bristol thing',
    'why was i worried about moving',
    'owens job offer',
  ],
  '2026-03-12.md': [
    'where is the recovery key',
    'how often does my laptop back up',
    'deadline for the parking ticket',
    'where do we keep the birth certificates',
    'help me write the appeal for that parking fine',
    'laptop died again, is everything backed up?',
    'how much was the fine',
  ],
  '2026-03-16.md': [
    'how do i take the iron tablets',
    'when is my next blood test',
    'pickle threw up again',
    'what did dr amin prescribe',
    'can i have tea with my iron',
    'what food is the cat on',
    'were my bloods ok',
  ],
  '2026-03-20.md': [
    'what time is the anniversary dinner',
    'which restaurant did i book',
    'where did i hide the camera',
    'where is choir this week',
    'what are we singing in june',
    'aniversary present for owen',
    'when is the concert',
  ],
  'projects/novel.md': [
    'when is the novel due',
    'what chapter am i on',
    'who is the editor at marlin',
    'did i decide on footnotes',
    'how much is marlin paying',
    'draft an email to imogen asking for two more weeks',
    'salt orchard status',
    'how should i handle the nicknames',
  ],
  'projects/allotment.md': [
    'allotment gate code',
    'when do the spuds go in',
    'who has a rotavator',
    'slugs are back',
    'how much is the plot',
    'is the water on at the allotment yet',
    'did the wool pellets work',
  ],
  'money.md': [
    'how much should i set aside for tax',
    'next tax payment',
    'can i claim heating',
    'whos my pension with',
    'when will the student loan be paid off',
    'is the desk deductible',
  ],
  'lessons.md': [
    'how does brno count words',
    'which london train should i avoid',
    'i feel a migraine coming on',
    'what triggers my migraines',
    'name of my migrane medicine',
  ],
});

/** Written after the tuning stopped. */
export const unseen = labelled({
  'MEMORY.md': [
    'ring size?',
    'whats olas kids names',
    'which firm is farouk at',
    'is it a glenys sunday',
    'do i like window or aisle',
    'ordering a curry, anything they should leave out for me',
    'how old are the twins turning',
    'what languages do i work from',
  ],
  '2026-03-02.md': [
    'what did i bill voltex',
    'how slow are voltex at paying',
    'machine is full of water again',
    'whats the least id take per word',
    'did i finish the turbine job',
    'what was blocking the drain last time',
  ],
  '2026-03-05.md': [
    'when can i collect the new specs',
    'how bad is my left eye now',
    'who did we switch to for gas and leccy',
    'whats the octant direct debit',
    'what did the meter say',
    'how often am i meant to look away from the screen',
  ],
  '2026-03-09.md': [
    'has owen replied to bristol',
    'what was that neighbourhood in bristol',
    'pros and cons of moving, where did we get to',
    'totterdown weekend',
    'how long has owen got to answer',
  ],
  '2026-03-12.md': [
    'is backblaze daily or weekly',
    'whats in the red folder',
    'when does the parking fine go up',
    'what were my grounds for appealing',
    'lost a file, which drive has the backups',
    'wheres my birth cert',
  ],
  '2026-03-16.md': [
    'what was low on my bloodwork',
    'ferrous fumerate dose',
    'when do i retest',
    'whats pickle eating now',
    'the cats been sick again',
    'am i anaemic',
  ],
  '2026-03-20.md': [
    'whens the table at ninos',
    'what did i get owen',
    "who's holding the pentax for me",
    'why isnt choir at the hall',
    'which requiem is it',
    'anniversary plans',
    'rehearsal venue',
  ],
  'projects/novel.md': [
    'how far through the book am i',
    'imogen deadline',
    'whats the fee for salt orchard',
    'who wrote the salt orchard',
    'should i send hana this query now',
    'are we keeping the czech nicknames',
  ],
  'projects/allotment.md': [
    'which plot is ours',
    'combination for the gate',
    'what does bill want for the rotavator',
    'when to plant potatos',
    'allotment rent due',
    'anything work on the slugs?',
  ],
  'money.md': [
    'what percent goes in the tax pot',
    'hmrc due date',
    'what did farouk say i could claim',
    'pension contributions',
    'how long left on my student loan',
  ],
  'lessons.md': [
    'quoting for the brno lot, source or target?',
    'is the 7:15 reliable',
    'ok to have red wine tonight?',
    'what do i take for a migraine',
    'sumatriptan timing',
  ],
});
