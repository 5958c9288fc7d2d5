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
  'meetings/2026-03-02.md': ['why is the checkout redesign late', 'are we still supporting safari 14', 'who is doing the interviews?', 'cert rotation deadline', 'What were the action items from the last sync?', 'just sent Halvorsen the quote', 'When does the signing certificate have to be swapped?', 'any news on hiring'],
  'meetings/retro.md': ['what came out of the retro', 'How fast should I respond to a pull request?', 'that upload test failed again', 'who took the flaky test', 'How slow were code reviews last sprint?'],
  'runbooks/restore.md': ['How do I restore the db?', 'how long do we keep snapshots', 'need to restore prod from last night', 'Which bucket has the backups?', 'snapshot retention?', 'Walk me through a database restore'],
  'runbooks/queue.md': ['QueueDepth is firing', 'the queue is backing up, what should I do', 'Who do I escalate to?', 'How many consumers should I scale to?', 'got paged for a backlog'],
  'runbooks/vpn.md': ['vpn port', "I can't reach staging", 'How do I get VPN access?', 'who hands out wireguard configs', 'setting up the vpn on my new laptop'],
  'oncall.md': ["who's on call", 'when is handover', 'Do I get anything for a weekend shift?', 'who is backup for yuki', 'show the rota'],
  'decisions/search.md': ["Why didn't we go with Elasticsearch?", 'what search engine do we use', 'Someone is questioning the Meilisearch choice', 'What does ADR 7 say?'],
  'decisions/pricing.md': ['how much is starter going to be', 'Is there a discount for charities?', 'trial length', 'When does the price increase kick in?', 'Are existing subscribers grandfathered?', 'Write an announcement about the Starter price change'],
  'incidents/february.md': ['what caused the february outage', 'How long was login broken?', 'Did anyone get a refund?', 'Summarize the last incident'],
  'clients/halvorsen.md': ['call with halvorsen in ten minutes', 'who is solveig', 'Which client wanted SSO?', 'When is the Halvorsen renewal?', 'what are their payment terms at halvorsen', 'How big is the Halvorsen deal?'],
  'handbook/expenses.md': ['where do receipts go', 'How do I claim expenses?', "What's the conference budget?", 'Who approves a 700 euro monitor?', 'meal allowance when travelling'],
  'handbook/office.md': ['door code', 'printer is out of toner', 'Where can a visitor park?', "what's the office address", 'Who sets the alarm?'],
  'handbook/leave.md': ['how many vacation days do i get', 'When is Tomas away?', 'where is the offsite', 'booking trains for the offsite', 'Can I carry over unused holiday?'],
});

/** Written after the tuning stopped. */
export const unseen = labelled({
  'meetings/2026-03-02.md': ['new date for checkout?', 'What is Tomas supposed to do about the certificate?', 'when are the frontend interviews'],
  'meetings/retro.md': ['What did we agree on code reviews?', 'is the flaky test quarantined yet', 'sprint 41 takeaways'],
  'runbooks/restore.md': ['what time do snapshots run', 'How long will a restore take?', 'dbctl command'],
  'runbooks/queue.md': ['dead letter queue is filling up', 'What is the procedure for the QueueDepth alert?'],
  'runbooks/vpn.md': ['wireguard endpoint', 'Does staging need the VPN?'],
  'oncall.md': ['Who is primary the week of 9 March?', 'swapping my on-call shift with Kwame'],
  'decisions/search.md': ['why meilisearch', 'At what catalogue size do we reconsider search?'],
  'decisions/pricing.md': ['A nonprofit is asking about pricing', 'How many days is the free trial?', 'starter plan cost'],
  'incidents/february.md': ['root cause of the login outage', 'What monitor did we add after the downtime?'],
  'clients/halvorsen.md': ['Who do we talk to at Halvorsen?', 'solveig emailed about the export again', 'halvorsen contract value'],
  'handbook/expenses.md': ['deadline for receipts', 'Is there money for training?', 'what is ledgerly for'],
  'handbook/office.md': ['Which floor are we on?', 'where is the spare toner', 'a client needs parking at the office'],
  'handbook/leave.md': ['offsite dates', 'How long is Tomas on parental leave?'],
});
