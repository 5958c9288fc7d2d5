//! Asks questions in a terminal. Ctrl-C ends one with `Failure::Stopped`, and leaves the terminal
//! as it was.

use std::fmt::Display;
use std::io::{ErrorKind, IsTerminal};

use dialoguer::console::Term;
use dialoguer::{Confirm, Input, Select};

use super::invocation::Invocation;
use super::report::{CommandReport, Failure};
use super::terminal::Page;
use crate::install::DeferredSignals;
use crate::util::text;

pub struct Questions {
    terminal: Term,
}

impl Questions {
    /// `None` where nobody could answer, or a program reads the output.
    pub fn open(invocation: &Invocation) -> Option<Self> {
        let has_terminal = std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
        (has_terminal && !invocation.prints_json()).then(|| Self {
            terminal: Term::stderr(),
        })
    }

    pub fn say(&self, line: impl Display) {
        self.print(|page| page.line(line));
    }

    pub fn show(&self, report: &impl CommandReport) {
        self.print(|page| report.show(page));
    }

    fn print(&self, write: impl FnOnce(&mut Page)) {
        let mut page = Page::for_stdout();
        write(&mut page);
        // If the terminal has gone, the next question fails.
        let _ = self.terminal.write_str(&String::from(page));
    }

    pub fn confirm(&self, question: &str, default: bool) -> Result<bool, Failure> {
        let prompt = Confirm::new().with_prompt(text::printable(question));
        // Otherwise the Enter after a "y" would answer the next question.
        let prompt = prompt.default(default).wait_for_newline(true);
        self.ask(|| prompt.interact_on(&self.terminal))
    }

    /// The place of the chosen one. Without a `default`, Enter alone chooses nothing.
    pub fn choose(
        &self,
        question: &str,
        choices: &[String],
        default: Option<usize>,
    ) -> Result<usize, Failure> {
        let choices = choices.iter().map(|choice| text::printable(choice));
        let mut prompt = Select::new().with_prompt(question).items(choices);
        if let Some(default) = default {
            prompt = prompt.default(default);
        }
        self.ask(|| prompt.interact_on(&self.terminal))
    }

    /// Asks until `accept` takes the answer. An empty answer gives `None`.
    pub fn until_accepted<T>(
        &self,
        question: &str,
        mut accept: impl FnMut(&str) -> Result<T, Failure>,
    ) -> Result<Option<T>, Failure> {
        loop {
            let prompt = Input::<String>::new().with_prompt(text::printable(question));
            let answer = self.ask(|| prompt.allow_empty(true).interact_text_on(&self.terminal))?;
            if answer.trim().is_empty() {
                return Ok(None);
            }
            if let Some(accepted) = self.or_say(accept(answer.trim()))? {
                return Ok(Some(accepted));
            }
        }
    }

    /// Says why a step failed, so that the questions can go on.
    pub fn or_say<T>(&self, result: Result<T, Failure>) -> Result<Option<T>, Failure> {
        match result {
            Ok(value) => Ok(Some(value)),
            Err(Failure::Stopped) => Err(Failure::Stopped),
            Err(failure) => {
                self.say(format_args!("That did not work: {failure}."));
                Ok(None)
            }
        }
    }

    fn ask<T>(&self, prompt: impl FnOnce() -> dialoguer::Result<T>) -> Result<T, Failure> {
        // The library answers Ctrl-C with a signal, which would end Node with the cursor hidden.
        let signals = DeferredSignals::new();
        let error = match with_keys_unchanged(prompt).map_err(std::io::Error::from) {
            Ok(answer) if signals.check().is_ok() => return Ok(answer),
            Ok(_) => ErrorKind::Interrupted.into(),
            Err(error) => error,
        };
        let _ = self.terminal.show_cursor();
        self.say("");
        if error.kind() != ErrorKind::Interrupted {
            self.say(format_args!("The terminal cannot be read: {error}."));
        }
        Err(Failure::Stopped)
    }
}

/// The library makes the terminal raw for one key at a time. A Ctrl-C between two keys would be a
/// signal that nobody is waiting for, and pasted text would be echoed twice.
#[cfg(unix)]
fn with_keys_unchanged<T>(read: impl FnOnce() -> dialoguer::Result<T>) -> dialoguer::Result<T> {
    use rustix::termios::{LocalModes, OptionalActions, tcgetattr, tcsetattr};
    let input = std::io::stdin();
    let set = |modes| tcsetattr(&input, OptionalActions::Now, modes).map_err(std::io::Error::from);
    let before = tcgetattr(&input).map_err(std::io::Error::from)?;
    let mut during = before.clone();
    during.local_modes -= LocalModes::ISIG | LocalModes::ICANON | LocalModes::ECHO;
    set(&during)?;
    let answer = read();
    set(&before)?;
    answer
}

#[cfg(not(unix))]
fn with_keys_unchanged<T>(read: impl FnOnce() -> T) -> T {
    read()
}
