//! What is measured of a passage and of a message. Each struct serves twice: for the measurements,
//! and for the weight that each of them has.

use serde::{Deserialize, Serialize};

macro_rules! signals {
    ($(#[$about:meta])* $name:ident { $($(#[$doc:meta])* $field:ident,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name {
            $($(#[$doc])* pub $field: f32,)*
        }

        impl $name {
            pub fn weighed_by(&self, weights: &Self) -> f32 {
                0.0 $(+ self.$field * weights.$field)*
            }
        }
    };
}

signals! {
    /// How well a passage answers the message, beside other passages. Each of the message's topics
    /// counts once, by its rarity, at the first place from `own` to `two_away` that holds it.
    RankSignals {
        /// In the passage, as the very word.
        own,
        /// In the passage, as a like word.
        own_alike,
        /// In a question just before it.
        asked,
        heading,
        title,
        before,
        after,
        two_away,
        /// The share of the topics' weight that stands in the first five of those places.
        share,
        /// Topics that stand side by side, as they do in the message.
        paired,
        /// The message names the passage's label, such as `Plumber:`.
        label,
        /// The topics in the title, by the share of the title that they make up.
        title_named,
        /// The note's BM25 score, and that as a share of the best note's.
        note,
        note_share,
        /// How near the note is to a day that the message names.
        dated,
        length,
        is_heading,
        is_question,
        /// The message asks when, and the passage tells a time.
        tells_when,
        /// Cosines with the message.
        meaning,
        meaning_before,
        meaning_after,
        meaning_of_note,
    }
}

signals! {
    /// Whether one sentence of the message is worth showing a passage for. Amounts of words are
    /// logarithms.
    GateSignals {
        /// Always 1.
        bias,
        /// How much the sentence's wording is that of a question about one's own affairs.
        wording,
        /// The sentence's telling words that the passage, its heading or its title holds.
        found,
        /// Those of them that are not everyday words, and are there as the very word.
        found_specific,
        /// Those that are in the title, and those that are names which the note is about.
        found_in_title,
        found_as_name,
        /// The share of the sentence's telling words that is found.
        share,
        found_any,
        /// Its other words: those elsewhere in the note, those that only other notes hold, those
        /// that no note holds, and the names among the last two.
        elsewhere,
        missing,
        unknown,
        missing_names,
        /// How many passages the reader has. The more text, the more words meet there by chance.
        crowding,
        dated,
        tells_when,
        /// The cosine of the passage with the message, and by how much it beats the other notes.
        meaning,
        meaning_lead,
        /// How much the message's meaning is that of a question about one's own affairs.
        affairs,
    }
}
