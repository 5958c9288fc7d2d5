//! Who may be shown a note: the operator, and whoever its `audience:` or its folder's names.

use super::private_marks;
use crate::frontmatter::{Frontmatter, Item, Warning};
use crate::identity::{self, Identity, Invalid, Kind};
use crate::settings::{ALL, Circles, Members};
use crate::turn;
use crate::util::text;

const KEY: &str = "audience";
const EXCLUSION: &str = "nobody can be left out; list only those who may see the note";
const MISPLACED: &str = "this line may be meant as the note's audience, so its folder's is not \
    used; write it as `audience:` in the frontmatter, or reword it";
const MARKED: &str = "this line may mark the note as private, so its folder's audience is not \
    used; to share it, give it an `audience:` of its own";
/// A key that is within this many edits of `KEY` may be a slip for it.
const MAX_SLIPS: usize = 2;

/// Who will read the reply. A turn whose audience is unknown has no reader, and is not searched.
#[derive(Clone, Copy, Debug)]
pub enum Reader<'a> {
    Operator,
    /// All of one person's identities.
    Person(&'a [Identity]),
    /// A room's own id, then the others in its file. With none, only notes for `all` are shown.
    Room(&'a [Identity]),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Visibility {
    pub operator: bool,
    pub others: Others,
}

/// Who may see a note besides the operator.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Others {
    Nobody,
    All,
    Named(Members),
    /// That room alone, and not the others that share its file.
    Room(Identity),
}

impl<'a> Reader<'a> {
    /// `ids` are those of the person or the room. `None` for an unknown audience.
    pub fn of(audience: &turn::Audience, ids: &'a [Identity]) -> Option<Self> {
        match audience {
            turn::Audience::Operator => Some(Self::Operator),
            turn::Audience::Person(_) => Some(Self::Person(ids)),
            turn::Audience::Room(_) => Some(Self::Room(ids)),
            turn::Audience::Unknown(_) => None,
        }
    }
}

impl Visibility {
    pub const OPERATOR: Self = Self {
        operator: true,
        others: Others::Nobody,
    };
    pub const NOBODY: Self = Self {
        operator: false,
        others: Others::Nobody,
    };

    /// The operator, and that one person or room.
    pub fn of_party(kind: Kind, party: Identity) -> Self {
        let others = match kind {
            Kind::Room => Others::Room(party),
            Kind::Person => Others::Named(Members {
                people: vec![party],
                rooms: Vec::new(),
            }),
        };
        Self {
            operator: true,
            others,
        }
    }

    pub fn admits(&self, reader: Reader) -> bool {
        match reader {
            Reader::Operator => self.operator,
            _ => self.others.include(reader),
        }
    }
}

impl Others {
    /// Any doubt about any entry is an error, so that a mistake never widens an audience.
    pub fn read(
        frontmatter: &Frontmatter,
        source: &str,
        circles: &Circles,
    ) -> Result<Self, Warning> {
        if let Some(warning) = frontmatter
            .unclosed()
            .filter(|_| source.contains("audience:"))
        {
            return Err(warning);
        }
        let list = frontmatter.list(KEY);
        if let Some(warning) = list.warnings.first().or(list.nameless.first()) {
            return Err(warning.clone());
        }
        if list.items.is_empty() {
            return Ok(Self::Nobody);
        }
        refuse_exclusions(frontmatter, circles)?;
        let mut members = Members::default();
        for item in &list.items {
            if item.says_more {
                return Err(Warning::new(item.line, "an entry holds more than an id"));
            }
            if is_exclusion(item) {
                return Err(Warning::new(item.line, EXCLUSION));
            }
            if item.text.eq_ignore_ascii_case(ALL) {
                let alone = list.items.len() == 1;
                return if alone {
                    Ok(Self::All)
                } else {
                    Err(Warning::new(item.line, "\"all\" must stand alone"))
                };
            }
            for id in item.ids() {
                members.extend([named_by(id, item, circles)?]);
            }
        }
        Ok(Self::Named(members))
    }

    /// As `read`, but a note that says nothing of its audience has its `folder`'s.
    pub fn read_or(
        folder: &Self,
        frontmatter: &Frontmatter,
        source: &str,
        circles: &Circles,
    ) -> Result<Self, Warning> {
        if frontmatter.has(KEY) {
            return Self::read(frontmatter, source, circles);
        }
        if let Some(line) = text::lines(source).find(|line| may_name_audience(line.text)) {
            return Err(Warning::new(line.number, MISPLACED));
        }
        if let Some(line) = private_marks::line_in(source, frontmatter) {
            return Err(Warning::new(line, MARKED));
        }
        refuse_exclusions(frontmatter, circles)?;
        Ok(folder.clone())
    }

    pub fn include(&self, reader: Reader) -> bool {
        let any_of = |named: &[Identity], ids: &[Identity]| ids.iter().any(|id| named.contains(id));
        match (self, reader) {
            (Self::All, _) => true,
            (Self::Named(named), Reader::Person(ids)) => any_of(&named.people, ids),
            (Self::Named(named), Reader::Room(ids)) => any_of(&named.rooms, ids),
            (Self::Room(room), Reader::Room(ids)) => ids.first() == Some(room),
            _ => false,
        }
    }
}

fn refuse_exclusions(frontmatter: &Frontmatter, circles: &Circles) -> Result<(), Warning> {
    let is_somebody = |text: &str| text.contains(':') || circles.expand(text).is_ok();
    let names_somebody = |key: &&str| frontmatter.list(key).texts().any(is_somebody);
    let key = ["except", "exclude"].into_iter().find(names_somebody);
    let line = key.and_then(|key| frontmatter.line(key));
    line.map_or(Ok(()), |line| Err(Warning::new(line, EXCLUSION)))
}

/// Whether `line` opens with `KEY` or a slip for it, wherever it stands.
fn may_name_audience(line: &str) -> bool {
    let Some((key, _)) = line.split_once([':', '=', '：']) else {
        return false;
    };
    let key = key.trim_matches(|c: char| !c.is_alphanumeric());
    key.len().abs_diff(KEY.len()) <= MAX_SLIPS
        && key.starts_with(['a', 'A'])
        && strsim::osa_distance(&key.to_lowercase(), KEY) <= MAX_SLIPS
}

/// Whom `entry`, which stands in `item`, names.
fn named_by(entry: &str, item: &Item, circles: &Circles) -> Result<Members, Warning> {
    let members = circles.expand(entry).map_err(|why| {
        let hint = match why {
            Invalid::NoChannel => ", and no circle has that name",
            _ => "",
        };
        Warning::new(item.line, format!("an entry names nobody: {why}{hint}"))
    })?;
    // No circle's name holds a colon.
    let id = members.people.first().or(members.rooms.first());
    let doubt = id
        .filter(|_| entry.contains(':'))
        .and_then(|id| item.doubt(id));
    doubt.map_or(Ok(members), Err)
}

/// Any word may be a channel's name, so `except: 7` would pass for an id.
fn is_exclusion(item: &Item) -> bool {
    item.text
        .split_once(':')
        .is_some_and(|(word, _)| identity::is_exclusion(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(source: &str) -> Result<Others, Warning> {
        Others::read(&Frontmatter::parse(source), source, &Circles::default())
    }

    fn admits(entry: &str, reader: Reader) -> bool {
        read(&format!("---\n{entry}\n---\n"))
            .unwrap()
            .include(reader)
    }

    #[test]
    fn a_person_matches_through_any_identity_however_it_is_written() {
        let ann = [
            Identity::person("telegram", "1").unwrap(),
            Identity::person("sms", "+12025550101").unwrap(),
        ];
        for entry in [
            "audience: telegram:1",
            "Audience: ALL",
            "audience: [x:y, 'SMS:+1 (202) 555-0101']",
            "audience:\n- telegram: 1",
            "audience: slack:U1 telegram:1",
            "audience:\n- id: telegram:1\n  name: Ann",
            "audience: [{ channel: telegram, id: 1 }]",
            "audience: all\nexclude: true",
        ] {
            assert!(admits(entry, Reader::Person(&ann)), "{entry}");
        }
        for entry in [
            "audience: telegram:11",
            "audience: discord:1",
            "audience:",
            "audience: []",
            "x:\n  audience: all",
        ] {
            assert!(!admits(entry, Reader::Person(&ann)), "{entry}");
        }
    }

    #[test]
    fn a_rooms_loose_spelling_does_not_admit_a_person() {
        assert!(admits(
            "audience: nextcloud-talk:Ann",
            Reader::Room(&[Identity::room("nextcloud-talk", "ann").unwrap()])
        ));
        assert!(!admits(
            "audience: nextcloud-talk:Ann",
            Reader::Person(&[Identity::person("nextcloud-talk", "ann").unwrap()])
        ));
    }

    #[test]
    fn leaving_somebody_out_is_an_error() {
        for value in [
            "\n  exclude:\n    - telegram:7",
            "\n  except:\n  - telegram:7",
            "\n  except:\n  telegram: 7",
            "\n  - all\n  - except:\n    - telegram:7",
            "\n  - id: all\n    except: telegram:7",
            "\n  - telegram:-5\n  - except: 7",
            "[all, {except: telegram:7}]",
            "{id: all, but: telegram:7}",
            "[without: [telegram:8, telegram:7]]",
            "[all] except telegram:7",
            "all\nexcept: telegram:7",
            "slack:C1 but not telegram:7",
        ] {
            assert!(
                read(&format!("---\naudience: {value}\n---\n")).is_err(),
                "{value}"
            );
        }
    }

    #[test]
    fn a_damaged_audience_is_an_error() {
        for value in [
            "[all",
            "\"all",
            "*all",
            "everyone",
            "[telegram:1, ann]",
            "all\naudience: telegram:1",
            "all, but Bob",
        ] {
            assert!(
                read(&format!("---\naudience: {value}\n---\n")).is_err(),
                "{value}"
            );
        }
        assert!(read("---\naudience: all\n").is_err());
    }
}
