// An invented journal, partly in other languages, with messages that it answers. Model-written and
// model-labelled.
import { labelled } from './labelled.js';

export const notes = {
  '2026-01-04.md':
    'Slept badly again. Walked along the canal with Noor, who is moving to Rotterdam in the spring for a job at the port. She lent me Piranesi and I read half of it in one sitting. Made a big pot of dal for the week.',
  '2026-01-11.md':
    'First physio session for the knee. Anders thinks it is the tendon and gave me wall sits and step-downs, three sets a day. No running for six weeks, which means the half marathon is off. Felt pretty low all evening.',
  '2026-01-19.md':
    'Long day at work. Told Beatriz that I want to go down to four days, and she was surprisingly open to it. We will talk again after the audit. Had ramen at Kinka on the way home, the best I have eaten in this city.',
  '2026-01-27.md':
    'The landlord wrote: rent goes up to 1,140 from April. He promised to deal with the mould in the bathroom. Spent the night looking at flats and got nowhere. Cancelled Netflix and the climbing membership.',
  '2026-02-06.md':
    'Pottery class! My bowl collapsed twice but the third survived, and I chose a celadon glaze. It can be collected after the 20th. Rang Dad, whose cataract operation is booked for 3 March. I said I would drive him.',
  '2026-02-14.md':
    'Quiet Saturday. The sourdough finally rose: 75% hydration and a night in the fridge. Lent Callum 200 for his van, to be paid back by Easter. Put the winter duvet and the tent in the loft.',
  'de/wohnung.md':
    '# Wohnung\n\nDie Miete beträgt 980 Euro und wird am Dritten abgebucht. Der Hausmeister heißt Herr Brandt. Der Kellerschlüssel hängt neben dem Sicherungskasten.',
  'de/termine.md':
    '# Termine\n\n- Zahnarzt am 12. Mai um 9 Uhr bei Dr. Vogel\n- Die Steuererklärung muss bis Ende Juli abgegeben werden\n- Winterreifen liegen in der Werkstatt Huber',
  'es/casa.md':
    '# Casa\n\nEl fontanero se llama Andrés y cobra 40 euros la hora. La contraseña del portal es 8820. Los pasaportes están en el cajón del escritorio.',
  'es/colegio.md':
    '# Colegio\n\nLucía tiene natación los martes a las cinco. La reunión de padres es el 9 de octubre. La excursión al acuario cuesta 12 euros.',
  'zh/家里.md':
    '护照放在书房的第二个抽屉里，明年三月到期。房租每月五号交，一共四千二。妈妈的降压药每天早上吃一片。',
  'zh/工作.md': '项目评审改到周四下午三点，在二楼会议室。报销要在月底前交给王芳。',
  'ja/メモ.md':
    '来週の火曜日に歯医者の予約があります。燃えるゴミは月曜日と木曜日。自転車の鍵は玄関の引き出しに入っている。',
  'ja/旅行.md':
    '京都のホテルは四月十日から二泊。新幹線は朝八時に東京駅を出る。お土産は八つ橋を買う。',
};

export const tuning = labelled({
  '2026-01-04.md': [
    'where is noor moving',
    'What was the book Noor gave me?',
    'seeing Noor tonight',
    'Who did I borrow Piranesi from?',
    'What job did Noor get?',
    'finished piranesi',
    'who is going to rotterdam',
    'when does noor leave',
    'what book was i reading in january',
    'where is noors new job',
  ],
  '2026-01-11.md': [
    'my knee hurts again',
    'what exercises did the physio give me',
    'When can I start running again?',
    'off to physio',
    'Why did I pull out of the marathon?',
    'What did Anders say was wrong?',
    'how many sets of wall sits',
    'knee exercises',
    'am i allowed to run yet',
    'whats wrong with my knee',
    'physios name',
    'how many step downs',
  ],
  '2026-01-19.md': [
    'what was that ramen place',
    'How did Beatriz react?',
    'meeting beatriz about my hours tomorrow',
    'name of the ramen restaurant i liked',
    'Where did I have that great ramen?',
    'the audit is over, time to talk to Beatriz',
    'did i ask about the four day week',
    'good ramen near work?',
    'when are beatriz and i talking again',
  ],
  '2026-01-27.md': [
    'How much is the rent going up?',
    'the mould is back',
    'Which subscriptions have I cancelled?',
    'what did the landlord promise',
    'new rent amount',
    'Am I still paying for Netflix?',
    'chasing the landlord about the bathroom',
    'when does the rent increase start',
    'has the landlord fixed the mold',
    'do i still have the climbing membership',
  ],
  '2026-02-06.md': [
    'when can i pick up my bowl',
    "When is Dad's surgery?",
    'Which glaze did I go for?',
    'dad cataract date',
    'Is my pottery ready yet?',
    'what day am i driving dad',
    'dads op date',
    'what colour glaze was it',
    'can i go get the bowl now',
  ],
  '2026-02-14.md': [
    'How much does Callum owe me?',
    "where's the tent",
    'What hydration worked for the bread?',
    'baking sourdough tomorrow',
    "can't find the duvet",
    'Has Callum repaid the loan?',
    'what did i put in the loft',
    'How did I get the sourdough to rise?',
    'when is callum paying me back',
    'going camping, where did the tent end up',
    'sourdogh hydration',
    'how much did i lend for the van',
  ],
  'de/wohnung.md': [
    'Wie hoch ist die Miete?',
    'wie heißt unser hausmeister',
    'Wo ist der Kellerschlüssel?',
    'Wann wird die Miete abgebucht',
    'was zahlen wir an miete',
    'Wer ist Herr Brandt?',
    'Ich suche den Kellerschlüssel',
  ],
  'de/termine.md': [
    'Wann muss ich zum Zahnarzt?',
    'wo sind die winterreifen',
    'Bis wann ist die Steuererklärung fällig?',
    'bin gleich beim Zahnarzt',
    'Wann ist mein Zahnarzttermin?',
    'Um wie viel Uhr ist der Zahnarzt?',
    'Frist Steuererklärung',
  ],
  'es/casa.md': [
    '¿Cómo se llama el fontanero?',
    'donde esta mi pasaporte',
    '¿Cuál es la clave del portal?',
    'cuanto cobra andres',
    'necesito un fontanero',
    '¿Dónde guardamos los pasaportes?',
  ],
  'es/colegio.md': [
    '¿Qué día tiene natación Lucía?',
    'cuando es la reunion de padres',
    '¿Cuánto hay que pagar por la excursión?',
    '¿A qué hora es la natación?',
    'precio del acuario',
  ],
  'zh/家里.md': [
    '我的护照在哪',
    '房租多少钱？',
    '妈妈的药怎么吃',
    '该交房租了',
    '护照哪天过期？',
    '几号交房租',
  ],
  'zh/工作.md': [
    '评审是几点？',
    '报销找谁',
    '项目评审在哪里开',
    '报销的截止日期是什么时候',
    '评审改到哪天了',
  ],
  'ja/メモ.md': [
    '歯医者いつだっけ',
    'ゴミの日は何曜日？',
    '自転車の鍵が見つからない',
    'これから歯医者に行く',
    '燃えるゴミはいつ出す？',
    '鍵はどこ',
  ],
  'ja/旅行.md': [
    '新幹線は何時？',
    '京都には何泊する？',
    'お土産は何を買うんだった？',
    'ホテルはいつから？',
    '新幹線の時間を教えて',
  ],
});

/** Written after the tuning stopped. */
export const unseen = labelled({
  '2026-01-04.md': [
    'whose copy of piranesi is this',
    "noor's leaving when",
    'what did i batch cook that week',
    'who did i walk by the canal with',
    'is noor going to amsterdam or rotterdam',
    'need to give noor her book back',
  ],
  '2026-01-11.md': [
    'physio homework',
    'how long do i have to rest the knee',
    'was it ligament or tendon',
    'am i still doing the half',
    'who is anders',
    'how many wallsits',
    'when was my first physio',
  ],
  '2026-01-19.md': [
    'that noodle place, kinka or something?',
    'where did the part time conversation end up',
    'what did beatriz say',
    'is the four day thing happening',
    'best ramen ive had',
    'what were we waiting for the audit for',
  ],
  '2026-01-27.md': [
    'whats my rent from april',
    'did the landlord ever say anything about the damp',
    'did i cancel netflx',
    'have i started flat hunting',
    'bathroom mould still not sorted',
    'do i still pay for climbing',
  ],
  '2026-02-06.md': [
    'whens dads eye thing',
    'pottery pickup',
    'did i promise to take dad to hospital',
    'celadon was the glaze right',
    'am i free on 3 march',
    'how did pottery go',
  ],
  '2026-02-14.md': [
    'callum still hasnt paid',
    'who owes me money',
    'wheres the thick duvet',
    'what did i do differently when the sourdough worked',
    'whats up in the attic',
    'what did callum need the money for',
  ],
  'de/wohnung.md': [
    'wann geht die miete ab',
    'name vom hausmeister',
    'wo hängt der schlüssel für den keller',
    'wie teuer ist die wohnung',
  ],
  'de/termine.md': [
    'zahnarzt wann nochmal',
    'wo hab ich die winterreifen eingelagert',
    'bis wann steuer',
    'wie heißt mein zahnarzt',
  ],
  'es/casa.md': [
    'codigo del portal',
    'cuanto nos cobra el fontanero',
    'no encuentro los pasaportes',
    'quien es andres',
  ],
  'es/colegio.md': [
    'cuando tiene piscina lucia',
    'fecha reunion padres',
    'cuanto cuesta lo del acuario',
  ],
  'zh/家里.md': ['护照放哪了', '这个月房租交多少', '降压药一天几片'],
  'zh/工作.md': ['评审在哪个会议室', '报销交给谁', '周四下午有什么安排'],
  'ja/メモ.md': ['歯医者は何曜日だった？', '自転車の鍵どこに置いたっけ', '明日ゴミの日？'],
  'ja/旅行.md': ['京都いつ行くんだっけ', '新幹線何時発', 'お土産なに買う予定？'],
});
