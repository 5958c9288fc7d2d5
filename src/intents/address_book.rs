//! Whom a caller may address. The engine knows the people, and lends the tools this view of them.

use super::chat_ids::ChatIds;

#[derive(Clone, Debug)]
pub struct Addressee {
    /// As the caller may be told it.
    pub name: String,
    /// Never empty.
    pub chat: ChatIds,
}

#[derive(Debug)]
pub struct Addressees {
    /// Never empty.
    pub members: Vec<Addressee>,
    /// The name of the circle, if one was named. Each member then has the id that it lists first.
    pub circle: Option<String>,
}

/// Each says what to do, and names nobody whom its readers may not address.
#[derive(Debug)]
pub enum NotAddressed {
    Unknown(String),
    Unclear(String),
}

pub trait AddressBook {
    /// The person, the room or the members of the circle that `typed` names.
    fn find(&self, typed: &str) -> Result<Addressees, NotAddressed>;

    /// What an addressee is told of who the caller is.
    fn callers_name(&self) -> String;

    fn is_caller_in_circle(&self) -> bool;
}
