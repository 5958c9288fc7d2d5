//! A question and a note reach the same terms, in each kind of language.

use super::stem::{roots, stem};
use super::words::{self, FoldedWord};

fn indexed(note: &str) -> Vec<String> {
    let mut terms = Vec::new();
    words::searched(note, |word| terms.push(stem(word.text)));
    terms
}

/// Visits a question's content words.
fn content(question: &str, mut visit: impl FnMut(FoldedWord)) {
    words::all(question, |word| {
        let is_first = !question[..word.at].contains(char::is_alphanumeric);
        let capital = word.capital && !is_first;
        if words::is_searched(FoldedWord { capital, ..word }) {
            visit(word);
        }
    });
}

/// The content words of `question` that `note` holds in some form, and those that it lacks.
fn found_and_missed(question: &str, note: &str) -> (Vec<String>, Vec<String>) {
    let terms = indexed(note);
    let mut found = Vec::new();
    let mut missed = Vec::new();
    content(question, |word| {
        let has_root = roots(word.text, word.languages).any(|root| {
            let is_form = |term: &String| term.starts_with(&root.text) && root.is_of(term);
            terms.contains(&stem(&root.text)) || terms.iter().any(is_form)
        });
        match terms.contains(&stem(word.text)) || has_root {
            true => found.push(word.text.to_owned()),
            false => missed.push(word.text.to_owned()),
        }
    });
    (found, missed)
}

/// Each question has content words, and its note holds them all.
fn assert_all_found(cases: &[(&str, &str)]) {
    let failed: Vec<_> = cases
        .iter()
        .map(|(question, note)| (question, found_and_missed(question, note)))
        .filter(|(_, (found, missed))| found.is_empty() || !missed.is_empty())
        .collect();
    assert!(failed.is_empty(), "{failed:?}");
}

#[test]
fn spellings_of_a_word_share_a_term() {
    for (one, other) in [
        ("Ann’s children bought", "ann child buying"),
        ("CAFÉ cafe\u{301}", "cafe cafe"),
        (
            "Straße Łódź Søren İzmir ılık",
            "strasse lodz soren izmir ilik",
        ),
        ("Wi-Fi hi-fi", "wifi hifi"),
        ("e-mail T-shirt", "email mail tshirt shirt"),
        ("l'école dell’auto Ayşe'nin", "ecole auto ayse"),
        ("Книгу ключи новый ёлка", "книга ключ новая елки"),
        ("ＭＯＴ 3rd ٤٢ ४२", "mot 3 42 42"),
        ("favourite colour", "favorite colors"),
        ("ﾊﾟｽﾜｰﾄﾞ", "パスワード"),
    ] {
        assert_eq!(indexed(one), indexed(other));
    }
}

#[test]
fn english_grammar_is_dropped_but_not_a_name_that_looks_like_it() {
    assert_eq!(indexed("it will be what they don’t have"), [""; 0]);
    assert_eq!(indexed("ask Will or Don"), ["ask", "will", "don"]);
}

#[test]
fn a_function_word_of_one_language_is_found_in_another() {
    assert_all_found(&[
        ("Where is my hat?", "The hat is in the car."),
        ("When did he die in the war?", "He did die in that war."),
        ("Where is our son?", "Our son is away."),
        ("hat", "A red hat."),
        ("Ben's hat", "Ben has a hat."),
        ("Waar is Ben?", "Ben is op school."),
        ("Var är Hans?", "Hans är i Lund."),
        ("Who won?", "Ann won."),
        ("Où est le thé ?", "Thé : dans le placard."),
        ("¿Dónde está el té?", "El té está arriba."),
        ("¿Quién está a las once?", "El médico llega a las once."),
        ("Gdzie jest most?", "Tam jest stary most."),
    ]);
}

#[test]
fn a_question_in_latin_letters_loses_its_own_grammar_and_finds_other_forms() {
    assert_all_found(&[
        ("Wo sind die Pässe?", "Der Pass liegt im Flur."),
        ("Wann war die Impfung?", "Impfungen: 3. Mai"),
        ("Wo ist mein Schluessel?", "Der Schlüssel hängt am Haken."),
        ("¿Cuándo compramos las sillas?", "Compré una silla."),
        ("donde estan los gatos", "La gata duerme fuera."),
        ("Où sont les journaux ?", "Le journal est en bas."),
        ("Dove sono i passaporti?", "Il passaporto è nel cassetto."),
        ("Onde estão os remédios?", "O remédio fica na gaveta."),
        ("Waar zijn onze fietsen?", "De fiets staat buiten."),
        ("Var är våra biljetter?", "Biljetten ligger i hallen."),
        ("Gdzie jest moja książka?", "Książki leżą na półce."),
        ("Pasaportum nerede acaba?", "Pasaportlar çekmecede."),
        ("Missä on sauna?", "Saunassa on uusi kiuas."),
    ]);
}

#[test]
fn other_alphabets_are_found_whatever_their_prefixes_marks_and_endings() {
    assert_all_found(&[
        ("Где мои ключи?", "Ключ лежит в синей вазе."),
        (
            "Πού είναι τα διαβατήρια;",
            "Το ΔΙΑΒΑΤΗΡΙΟ είναι στο συρτάρι.",
        ),
        ("Ποιος είναι ο γιατρός μου;", "Το τηλέφωνο του γιατρού."),
        ("मेरी किताबें कहाँ हैं?", "किताब अलमारी में है।"),
        ("घर के कागज कहां हैं?", "घर के काग़ज़ दराज़ में हैं।"),
        ("أين الفندق؟", "حجزنا بفندق قريب."),
        ("متى الامتحان؟", "وللإمتحان موعد جديد."),
        ("أين سيارتي؟", "السيّارة في المرآب."),
        ("مدرسه", "ذهبنا إلى المـدرسة."),
        ("مستشفي", "بالمستشفى طبيب."),
        ("איפה המפתחות שלי?", "מַפְתֵּחַ נמצא במגירה."),
        ("מה יש בארון?", "הארונות ריקים."),
        ("דרכון", "שמתי אותו ליד הדרכונים."),
    ]);
}

#[test]
fn scripts_without_spaces_are_found_without_their_particles() {
    assert_all_found(&[
        ("はさみはどこ？", "はさみを引き出しに入れた"),
        ("私のめがねはどこですか", "机にめがねがある"),
        ("かさはどこにある？", "玄関にかさがあります"),
        ("かに", "冷凍庫にかにがある"),
        ("护照在哪？", "护照放在书房。"),
        ("여권 어디 있어?", "여권은 서랍에 있습니다."),
        ("약 어디 있어요?", "약을 서랍에 두었다."),
        ("กุญแจอยู่ที่ไหน", "วางกุญแจไว้ใต้กระถาง"),
        ("หมาของฉันชื่ออะไรครับ", "หมาตัวนี้ชื่อโบ้"),
    ]);
}

#[test]
fn text_without_spaces_gives_pairs() {
    assert_eq!(indexed("我的wifi密码是多少").join(" "), "wifi 密 密码 码");
    assert_eq!(indexed("歯医者のメモ").join(" "), "歯 歯医 医 医者 者 メモ");
}
