// An invented team's meeting notes, runbooks and decisions, with messages that they answer. Model-written and model-labelled.
import { labelled } from './labelled.js';

export const notes = {
  'meetings/2026-03-02.md': '# Weekly sync\n\nPresent: Ines, Tomas, Kwame, Yuki\n\n- Checkout redesign slips to April, because the payment sandbox was down for a week\n- Kwame will interview two frontend candidates on Thursday\n- We agreed to drop support for Safari 14\n\n## Actions\n\n- [ ] Ines: send the revised quote to Halvorsen\n- [ ] Tomas: rotate the signing certificate before 30 March',
  'meetings/retro.md': '# Sprint 41 retro\n\nCode reviews took too long, three days on average. From now on a pull request gets a first response within four hours.\n\nThe flaky upload test wasted most of Tuesday. Yuki volunteered to quarantine it.',
  'runbooks/restore.md': '# Restoring the database\n\nSnapshots are taken nightly at 02:00 and kept for 35 days in the `cold-store` bucket.\n\n1. Stop the workers\n2. Run `dbctl restore --latest`\n3. Compare row counts with the dashboard\n\nA full restore takes about 40 minutes.',
  'runbooks/queue.md': '# Queue backlog\n\nIf the QueueDepth alert fires, scale the consumers to eight. If that does not help, look for a poison message in the dead letter queue. Escalate to Tomas after half an hour.',
  'runbooks/vpn.md': '# VPN\n\nWe use WireGuard. Ask Kwame for a config. The endpoint is gate.corp.example, port 51820. Staging is reachable only through the tunnel.',
  'oncall.md': '# On-call rota\n\n| Week | Primary | Backup |\n|---|---|---|\n| 2 March | Yuki | Tomas |\n| 9 March | Ines | Kwame |\n\nHandover is on Monday at 10. A weekend shift earns a day off.',
  'decisions/search.md': '# ADR 7: Search\n\nWe picked Meilisearch. Elasticsearch needed three nodes and nobody wanted to operate it. Revisit this when the catalogue passes two million products.',
  'decisions/pricing.md': '# Pricing\n\nThe Starter plan goes from 19 to 24 euros on 1 May. Existing subscribers keep the old price for a year. Nonprofits get a 30% discount. The free trial stays at 14 days.',
  'incidents/february.md': '# Outage of 11 February\n\nLogin was unavailable for 52 minutes. The root cause was an expired token in the identity proxy. We refunded four customers and added an expiry monitor.',
  'clients/halvorsen.md': '# Halvorsen Marine\n\nOur contact is Solveig Dahl, head of purchasing. The contract is worth 48k a year and ends in September. They keep asking for SSO and a CSV export. Invoices are net 45.',
  'handbook/expenses.md': '# Expenses\n\nUpload receipts to Ledgerly by the 25th. Meals while travelling are capped at 40 euros a day. Anything over 500 needs approval from Ines. Everyone has 1,200 a year for conferences and training.',
  'handbook/office.md': 'The office is on the third floor of 8 Canal Street. The door code is 4417 and the alarm is set by whoever leaves last. Printer toner is in the cabinet by the kitchen. Visitors park in bay 12.',
  'handbook/leave.md': '# Leave\n\nEveryone gets 28 days of holiday, and five carry over. Tomas is on parental leave from June to August. The offsite is in Ghent on 17 and 18 September.',
};

export const tuning = labelled({
  'meetings/2026-03-02.md': [
    'why is the checkout redesign late', 'are we still supporting safari 14', 'who is doing the interviews?', 'cert rotation deadline',
    'What were the action items from the last sync?', 'just sent Halvorsen the quote', 'When does the signing certificate have to be swapped?',
    'any news on hiring', 'new date for checkout?', 'What is Tomas supposed to do about the certificate?', 'when are the frontend interviews',
    'did ines send that quote', 'why did checkout slip', 'do we need to test on safari',
  ],
  'meetings/retro.md': [
    'what came out of the retro', 'How fast should I respond to a pull request?', 'that upload test failed again', 'who took the flaky test',
    'How slow were code reviews last sprint?', 'What did we agree on code reviews?', 'is the flaky test quarantined yet', 'sprint 41 takeaways',
    'whats the sla on pull requests', 'whos fixing the flakey test',
  ],
  'runbooks/restore.md': [
    'How do I restore the db?', 'how long do we keep snapshots', 'need to restore prod from last night', 'Which bucket has the backups?',
    'snapshot retention?', 'Walk me through a database restore', 'what time do snapshots run', 'How long will a restore take?', 'dbctl command',
    'someone dropped a table, how do we restore', 'how far back do snapshots go', 'steps to restore the databse',
  ],
  'runbooks/queue.md': [
    'QueueDepth is firing', 'the queue is backing up, what should I do', 'Who do I escalate to?', 'How many consumers should I scale to?',
    'got paged for a backlog', 'dead letter queue is filling up', 'What is the procedure for the QueueDepth alert?',
    'queue alert going off again', 'what do i do about a poison message',
  ],
  'runbooks/vpn.md': [
    'vpn port', "I can't reach staging", 'How do I get VPN access?', 'who hands out wireguard configs', 'setting up the vpn on my new laptop',
    'wireguard endpoint', 'Does staging need the VPN?', 'new hire needs vpn', 'cant connect to staging from home', 'what port is wiregaurd on',
  ],
  'oncall.md': [
    "who's on call", 'when is handover', 'Do I get anything for a weekend shift?', 'who is backup for yuki', 'show the rota',
    'Who is primary the week of 9 March?', 'swapping my on-call shift with Kwame', 'whos oncall next week',
    'do i get time off for working the weekend',
  ],
  'decisions/search.md': [
    "Why didn't we go with Elasticsearch?", 'what search engine do we use', 'Someone is questioning the Meilisearch choice',
    'What does ADR 7 say?', 'why meilisearch', 'At what catalogue size do we reconsider search?', 'why not elastic',
    'remind me why we use meili',
  ],
  'decisions/pricing.md': [
    'how much is starter going to be', 'Is there a discount for charities?', 'trial length', 'When does the price increase kick in?',
    'Are existing subscribers grandfathered?', 'Write an announcement about the Starter price change', 'A nonprofit is asking about pricing',
    'How many days is the free trial?', 'starter plan cost', 'when do prices go up', 'how long is the trial',
    'do old customers pay the new price',
  ],
  'incidents/february.md': [
    'what caused the february outage', 'How long was login broken?', 'Did anyone get a refund?', 'Summarize the last incident',
    'root cause of the login outage', 'What monitor did we add after the downtime?', 'what happened with the login outage',
    'how many customers got refunds',
  ],
  'clients/halvorsen.md': [
    'call with halvorsen in ten minutes', 'who is solveig', 'Which client wanted SSO?', 'When is the Halvorsen renewal?',
    'what are their payment terms at halvorsen', 'How big is the Halvorsen deal?', 'Who do we talk to at Halvorsen?',
    'solveig emailed about the export again', 'halvorsen contract value', 'when does halvorsen expire', 'halvorson contact',
    'prep me for the halvorsen meeting',
  ],
  'handbook/expenses.md': [
    'where do receipts go', 'How do I claim expenses?', "What's the conference budget?", 'Who approves a 700 euro monitor?',
    'meal allowance when travelling', 'deadline for receipts', 'Is there money for training?', 'what is ledgerly for',
    'how much can i spend on dinner when traveling', 'reciepts deadline', 'can i expense a conference ticket',
  ],
  'handbook/office.md': [
    'door code', 'printer is out of toner', 'Where can a visitor park?', "what's the office address", 'Who sets the alarm?',
    'Which floor are we on?', 'where is the spare toner', 'a client needs parking at the office', 'whats the code to get in',
    'im last out, do i set the alarm', 'office adress',
  ],
  'handbook/leave.md': [
    'how many vacation days do i get', 'When is Tomas away?', 'where is the offsite', 'booking trains for the offsite',
    'Can I carry over unused holiday?', 'offsite dates', 'How long is Tomas on parental leave?', 'how much holiday do we get',
    'is tomas around in july', 'which city is the offsite in',
  ],
});

/** Written after the tuning stopped. */
export const unseen = labelled({
  'meetings/2026-03-02.md': [
    'whats the holdup on checkout', 'who was at the last weekly', 'how many candidates is kwame seeing', 'what are my todos from the sync',
    'signing cert expiry', 'did we kill safari support',
  ],
  'meetings/retro.md': ['how long are reviews taking', 'pr turnaround rule', 'yuki said shed do something about that test right', 'last retro notes'],
  'runbooks/restore.md': [
    'db is corrupted what now', 'do i stop workers before restoring', 'where do the snapshots live', 'whats the restore cmd',
    'how old is the oldest snapshot we have',
  ],
  'runbooks/queue.md': [
    'queuedepth runbook', 'scaled up consumers and its not helping', 'when should i wake tomas about the queue', 'messages piling up, ideas?',
  ],
  'runbooks/vpn.md': ['who do i ask for vpn', 'vpn hostname', 'why is staging timing out for me', 'need a wireguard conf'],
  'oncall.md': ['who has the pager this week', 'is kwame on backup', 'handover time', 'whos covering the 9th', 'on call comp'],
  'decisions/search.md': ['what was wrong with elasticsearch', 'when do we outgrow meilisearch', 'serach adr'],
  'decisions/pricing.md': [
    'starter is 19 or 24?', 'ngo wants a deal, whats our policy', 'will current subscribers be affected', 'is the trial changing',
  ],
  'incidents/february.md': [
    'postmortem for the login thing', 'how long were we down in feb', 'what broke in the identity proxy',
    'did we compensate anybody for the outage',
  ],
  'clients/halvorsen.md': [
    'whats solveigs role', 'how much is halvorsen worth to us', 'what features do halvorsen keep asking for',
    'when do halvorsen have to pay invoices', 'halverson contract end',
  ],
  'handbook/expenses.md': [
    'per diem?', 'wheres the expenses tool', 'do i need sign off for a 600 euro chair', 'how do i submit a reciept', 'learning budget', 'when are expenses due',
  ],
  'handbook/office.md': [
    'locked out of the office', 'wheres visitor parking', 'printer says replace cartridge', 'what address do i give the courier', 'which bay',
  ],
  'handbook/leave.md': ['pto allowance', 'how many days roll over', 'when does tomas get back', 'ghent dates', 'annual leave days', 'whens the team offsite again'],
});
