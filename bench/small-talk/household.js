// An invented family's notes, in prose and lists, with questions that they answer. Model-written and model-labelled.
import { labelled } from './labelled.js';

/** @type {Record<string, string>} */
export const notes = {
  'house/wifi.md': '# Wi-Fi\n\nNetwork: Larkspur-5G\nPassword: maple*otter*42\n\nThe router is in the hall cupboard. Guests use Larkspur-Guest.',
  'house/boiler.md': '# Boiler\n\nServiced on 12 March by Osei Heating. The engineer said the pressure valve is wearing out\nand should be replaced before winter. Keep the pressure between 1 and 1.5 bar.\n\nThe warranty runs until 2029.',
  'house/bins.md': '# Bins\n\n- Recycling goes out on Tuesday night\n- General rubbish every second Friday\n- Garden waste needs a brown sticker',
  'house/trades.md': '# Tradespeople\n\n| Job | Name | Phone |\n|---|---|---|\n| Plumber | Ravi Menon | 555 0142 |\n| Electrician | Jo Tallis | 555 0177 |\n| Window cleaner | Pat | 555 0109 |',
  'house/keys.md': 'The spare key is with Mrs Abara at number 14. The shed padlock code is 7291.',
  'house/paint.md': '# Decorating\n\nWe painted the kitchen in Sage Mist and the living room in Warm Chalk. Half a tin of each is left in the garage.',
  'health/dentist.md': '# Dentist\n\nNext appointment is 4 February at 9:30 with Dr Whitlock. Theo needs a filling. Bring the referral letter.',
  'health/allergies.md': '# Allergies\n\n- Mina: peanuts and sesame. Her EpiPen is in the blue school bag and expires in August.\n- Theo: penicillin',
  'car.md': '# Car\n\nThe Skoda is due for its MOT on 18 May. Insurance is with Harbour Mutual, policy HM-55231, and renews in October.\n\nTyre pressure: 33 psi front, 31 rear.',
  'kids/school.md': '# School\n\nMina is in Year 4 with Ms Okafor. Pick-up is at 3:15. PE kit on Mondays and Thursdays.\n\nParents evening is on 21 January. The trip to the science museum costs £14.',
  'kids/clubs.md': '# Clubs\n\n- Swimming: Theo, Wednesday 5 pm, Eastside pool\n- Piano: Mina, Saturday 10 am, with Mr Lindqvist, £22 a lesson\n- Football: Theo, Sunday morning',
  'pets/biscuit.md': '# Biscuit\n\nOur dog, a beagle, born in 2021. He gets 150 g of kibble twice a day and a worming tablet every three months.\n\nThe vet is Greenway Surgery. His booster vaccination is due in April.',
  'food/lasagne.md': "# Grandma's lasagne\n\nBrown 500 g of mince with an onion, add two tins of tomatoes and simmer for an hour. Layer with béchamel and bake at 180 degrees for 45 minutes.",
  'food/shopping.md': '# Shopping list\n\n- oat milk\n- eggs\n- coffee beans\n- dishwasher tablets\n- AA batteries',
  'travel/lisbon.md': '# Lisbon holiday\n\nWe fly out on 3 July at 7:40 from Gatwick and come back on the 12th. The hotel is Casa Azul in Alfama, booking reference QX81LM.\n\nTheo’s passport expires in June, so renew it first.',
  'money/mortgage.md': '# Mortgage\n\nFixed at 4.1% with Northgate until September 2028. The payment of £1,180 leaves on the first of the month.',
  'family/birthdays.md': '# Birthdays\n\n- Mum: 9 November. She would like a gardening book.\n- Uncle Ferris: 2 March\n- Mina: 27 June. She wants roller skates.',
  'work/database.md': '---\ntitle: Database decision\ntags: [billing, architecture]\n---\n\nWe chose Postgres over MongoDB for the billing service, because invoices need transactions. Priya owns the migration, and the deadline is 15 March.',
  'work/deploys.md': '# Deploys\n\nStaging deploys on every merge. Production goes out on Tuesdays after the smoke tests pass. To roll back, run `ship undo` and tell the on-call channel.',
  'garden.md': '# Garden\n\nPlanted garlic in the raised bed in November. The tomatoes got blight last year, so move them to the greenhouse. Prune the apple tree in February.',
};

export const tuning = labelled({
  'house/wifi.md': [
    "what's the wifi password?", 'wifi password', 'Where is the router?', 'Hi! Hope you are well. Which network should guests use?',
    'A friend is over and wants to get on the wifi', "What's the name of our network?", 'Which cupboard is the router in?',
    'Send me the wi-fi details please', 'Is there a guest network?', 'I forgot the internet password', 'how do visitors get on the wifi',
    'router needs a reboot, where is it', 'wifi pw', 'whats the wifi pasword', 'the babysitter needs the wifi login',
  ],
  'house/boiler.md': [
    'When was the boiler serviced?', "Can you remind me what the heating guy said about the valve, I'm at the shop now",
    'is the boiler still under warranty', 'The boiler is making a strange noise again', 'What pressure should the boiler be at?',
    'Which company looked at our boiler?', 'Does the valve need replacing?', 'What did the boiler engineer say?',
    'How long is the warranty on the boiler?', 'Who are Osei Heating?', 'no hot water, think the boiler died',
    'boiler pressure has dropped to 0.5', 'Which part did the engineer want to change?', 'who did the boiler last time',
    'heating isnt coming on, who do i ring', 'bolier warranty',
  ],
  'house/bins.md': [
    'When is bin day?', 'which night does the recycling go out', 'When is the trash collected?', 'Do the bins go out tonight?',
    'What do I need for garden waste?', 'Is it recycling this week?', 'How often is general rubbish picked up?',
    'What was the brown sticker for?', 'putting the recycling out', 'Which day do they take the garbage?', 'is it bins tonight',
    'when do they collect recyling',
  ],
  'house/trades.md': [
    'Who is our plumber?', "I need the electrician's number", 'The sink is leaking. Do we have a plumber?', "What's Ravi's phone number?",
    'Who cleans our windows?', 'Have we got an electrician?', "What's the plumber called?", 'Give me the number for the window cleaner',
    'Who is Jo Tallis?', 'we need a plumber asap', 'number for ravi', 'The lights keep tripping, which electrician did we use?',
    'toilet is blocked can you get me the plumbers number', 'elecrician contact',
  ],
  'house/keys.md': [
    'Who has our spare key?', "what's the code for the shed", "I'm locked out, who has a key?", 'padlock code?',
    'What number does Mrs Abara live at?', 'Which neighbour has the spare key?', 'How do I get into the shed?', 'cant open the padlock',
    'shed combination', 'Does anyone nearby hold a spare key?', 'who did we leave a key with', 'whats the padlock number again',
  ],
  'house/paint.md': [
    'What colour did we paint the kitchen?', 'Is there any paint left?', 'Which shade is the living room painted?',
    'Where did we put the leftover paint?', 'Which room is Sage Mist?', 'What paint is in the garage?', 'I want to touch up the kitchen paint',
    'living room colour', 'name of the kitchen paint', 'do we still have some of the chalk paint',
  ],
  'health/dentist.md': [
    'When is the dentist?', "What time is Theo's dental appointment?", 'dentist', 'Who needs a filling?',
    'What do I have to bring to the dentist?', 'When do we see Dr Whitlock?', "What's our dentist's name?", 'Do I need the referral letter?',
    'When is the next dentist visit?', 'heading to the dentist now', 'is theo getting a filling', 'Have we got a dentist appointment coming up?',
    'dentist appt time', 'what do i take along for theos filling',
  ],
  'health/allergies.md': [
    'What is Mina allergic to?', 'Can Theo take penicillin?', 'where is the epipen', 'Is sesame OK for Mina?', 'When does the EpiPen expire?',
    'Do the kids have any allergies?', 'Who is allergic to peanuts?', "Which bag is Mina's EpiPen in?", "What's Theo's allergy?",
    'Is hummus with sesame safe for the children?', 'epipen expiry', 'school form is asking about allergies', 'can mina eat peanut butter',
  ],
  'car.md': [
    'When is the MOT due?', 'Who is my car insured with?', 'what should the tire pressure be', "What's our insurance policy number?",
    'When does the car insurance renew?', 'How many psi in the front tyres?', 'Does the Skoda need an MOT soon?',
    'What is the rear tyre pressure?', 'Which insurer covers the car?', 'taking the skoda in tomorrow', 'car insurance', 'pumping up the tyres',
    'When must the MOT be done by?', 'mot date', 'i had a bump, need the insurance details', 'what do i pump the tyres to',
  ],
  'kids/school.md': [
    "Who is Mina's teacher at school?", 'What time is pick-up?', 'How much is the museum trip?', 'Which days do the kids need PE kit?',
    'When is parents evening?', 'What year is Mina in?', 'What time does school finish?', 'Is it a PE day on Thursday?',
    'Where is the school trip going?', "Who's Ms Okafor?", 'does mina need her pe kit today', 'What do we owe for the museum?',
    'what time do i have to collect mina', 'minas teacher',
  ],
  'kids/clubs.md': [
    'What time is swimming?', 'How much do we pay for piano lessons?', 'does theo have football this weekend', 'Which pool does Theo swim at?',
    'Who teaches Mina piano?', 'What clubs are on Saturday?', "What's the piano teacher's name?", 'Which day is football?',
    "When's Theo's swimming lesson?", 'running late for piano', 'where is swimming', 'What does Mr Lindqvist charge?', 'how much cash for piano',
    'when does theo swim',
  ],
  'pets/biscuit.md': [
    'How much do I feed the dog?', "When is Biscuit's booster due?", 'Which vet do we use?', 'How much kibble does Biscuit get?',
    'What breed is our dog?', 'How often is the worming tablet?', 'How old is Biscuit?', 'When does the dog need his vaccination?',
    "What's the vet called?", 'biscuit is off his food', 'taking the dog to the vet', 'How many grams of kibble?', 'is biscuit due any jabs',
    'how much food does the dog get', 'when was he last wormed',
  ],
  'food/lasagne.md': [
    'How long does the lasagne bake?', "How do I make grandma's lasagne?", 'What oven temperature for the lasagne?',
    'How much mince goes in the lasagne?', 'Got the lasagne recipe?', 'How many tins of tomatoes for the lasagne?', 'making lasagne tonight',
    'lasagne oven time', 'How long should the mince simmer?', 'how hot for lasagna', 'what do i need to buy for lasagne',
  ],
  'food/shopping.md': [
    "What's on the shopping list?", 'Do we need eggs?', 'Are batteries on the list?', "I'm at the supermarket, read me the shopping list",
    'What shopping do we need?', 'Did I put coffee on the list?', 'anything to add to the shopping list', 'Were we out of oat milk?',
    'im at tesco whats on the list',
  ],
  'travel/lisbon.md': [
    'When is our flight to Lisbon?', 'Which hotel did we book?', 'Whose passport needs renewing?', 'Tell me about the Lisbon plans',
    "What's the booking reference for the hotel?", 'Which airport do we fly from?', 'When do we get back from Lisbon?',
    'Where are we staying in Lisbon?', "When does Theo's passport run out?", 'What time do we leave Gatwick?', 'packing for lisbon',
    'lisbon hotel name', 'Are the passports valid for the summer?', 'what time is the flight', 'hotel ref', 'when do we land back at gatwick',
  ],
  'money/mortgage.md': [
    "What's our mortgage rate?", 'How much is the mortgage each month?', 'When does the fixed mortgage end?', 'Who is our mortgage with?',
    'What day does the mortgage payment go out?', 'What do we pay Northgate?', 'thinking about overpaying the mortgage',
    'when can we remortgage', 'Which bank has the mortgage?', 'morgage payment', 'when does our fix run out',
  ],
  'family/birthdays.md': [
    "When is mom's birthday?", 'What should I get Mina for her birthday?', "When's Uncle Ferris's birthday?",
    'What would Mum like as a present?', 'Whose birthday is in November?', 'Who wanted roller skates?', 'gift ideas for mum',
    'When was Ferris born?', 'mums bday', 'what did mina ask for for her birthday',
  ],
  'work/database.md': [
    'Why did we choose Postgres?', 'Who owns the migration?', 'What database does billing use?',
    'Draft an update for Priya about the billing migration', "What's the deadline for the migration?", 'Why not MongoDB?',
    'What is Priya working on?', 'What did we decide about the database?', 'postgres or mongo, what did we settle on',
    'whos doing the billing migration',
  ],
  'work/deploys.md': [
    'How do I roll back a deploy?', 'When does production go out?', 'How often does staging deploy?',
    'What has to pass before a production release?', "What's the rollback command?", 'Which day do we deploy to production?',
    'need to undo the production deploy', 'how to roll back prod',
  ],
  'garden.md': [
    'When should I prune the apple tree?', 'What did we plant in the raised bed?', 'what went wrong with the tomatoes',
    'Where is the garlic planted?', 'Should the tomatoes go in the greenhouse?', 'Which plants had blight?', 'What needs pruning in February?',
    'When did the garlic go in?', 'about to prune the apple tree', 'where should the tomatos go this year',
  ],
});

/** Written after the tuning stopped. */
export const unseen = labelled({
  'house/wifi.md': ['whats the network called again', 'new tablet, need to get it online', 'wfi password pls', 'what do i tell guests to connect to'],
  'house/boiler.md': [
    'when did osei last come out', 'gauge on the boiler says 2, is that too high', 'something needed replacing before winter what was it',
    'boiler guarantee end date',
  ],
  'house/bins.md': ['which bin this week', 'can i just put garden stuff out or do i need something', 'rubish day'],
  'house/trades.md': ['got a number for a sparky?', "tap's dripping, who do we normally use for plumbing", 'pats number'],
  'house/keys.md': ['forgot my keys!! whos got the spare', 'code for shed lock', 'which house is mrs abara'],
  'house/paint.md': ['whats the green in the kitchen called', 'where are the paint tins', 'scuffed the living room wall, what do i need to match it'],
  'health/dentist.md': ['dentist is when', 'was there a letter i had to take to whitlock', 'theos teeth appointment'],
  'health/allergies.md': [
    'doctor wants to give theo antibiotics, anything he cant have', 'is minas epi pen still in date', 'what nuts is mina not allowed',
  ],
  'car.md': ['policy no for the car', 'psi for the back wheels', 'whens the car due its test', 'insurence renewal month'],
  'kids/school.md': ['pe tomorrow?', 'parents eve date', 'how much do i need to send in for the trip', 'who has mina this year'],
  'kids/clubs.md': ['whats theo got on wednesday', "piano guy's name", 'is footie sat or sun'],
  'pets/biscuit.md': [
    'dogsitter is asking how much to feed him', 'name of the vets', 'biscuits worming, how often', 'what year did we get the beagle',
  ],
  'food/lasagne.md': ['nans lasagne recipe', 'how much mince do i need', 'what temp does it bake at'],
  'food/shopping.md': ['what do we need from the shop', 'are we low on dishwasher tabs'],
  'travel/lisbon.md': [
    'portugal dates', 'do we need to sort any passports', "whats the place we're staying at in alfama", 'how early is the gatwick flight',
  ],
  'money/mortgage.md': ['what interest are we paying on the house', 'northgate amount', "when's the mortgage come out"],
  'family/birthdays.md': ['any birthdays coming up', 'what was it mum wanted', 'ferris bday'],
  'work/database.md': ["why'd we rule out mongodb", 'when does priya need to be done by'],
  'work/deploys.md': ['bad release, how do i revert', 'is staging automatic'],
  'garden.md': ['whats in the raised bed atm', 'apple tree, when do i cut it back', 'why did we lose the tomatoes'],
});
