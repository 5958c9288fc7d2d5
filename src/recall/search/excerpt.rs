//! The stretch of a note that a line quotes: whole sentences around the match, as many as fit.

use std::ops::Range;

use super::query::Query;
use super::rank::Candidate;
use super::topic::Topics;
use crate::recall::language::words;
use crate::recall::notes::passages::{Body, is_sentence_end, sentence_starts};
use crate::util::text;

const CUT: &str = "…";

/// A sentence or, of one that is too long for a line, a word.
struct Piece {
    span: Range<usize>,
    /// It is of the passage that is to be shown.
    is_inside: bool,
    is_quoted: bool,
    topics: Topics,
}

/// The text of `span`, marked where it begins or ends inside a sentence.
pub fn text(body: &Body, span: Range<usize>) -> String {
    let is_boundary = |at: usize| {
        let before = &body.text[..at];
        at == body.text.len()
            || before.trim_end().ends_with(is_sentence_end)
            || body
                .passages
                .first()
                .is_some_and(|first| at <= first.span.start as usize)
            || before.ends_with("; ")
            || before.ends_with(": ")
    };
    let mark = |at| if is_boundary(at) { "" } else { CUT };
    let words = body.text[span.clone()].trim_end_matches([' ', ';']);
    [mark(span.start), words, mark(span.end)].concat()
}

/// The part of `body` that best shows the candidate's passage in `chars` UTF-16 units, without any
/// of `quoted`. `None` if nothing of worth is left of the passage.
pub fn span(
    query: &Query,
    candidate: &Candidate,
    body: &Body,
    quoted: &[Range<usize>],
    chars: usize,
) -> Option<Range<usize>> {
    let room = chars
        .checked_sub(2 * text::len(CUT))
        .filter(|room| *room > 0)?;
    let mut pieces = pieces_around(body, candidate.passage, room);
    for piece in &mut pieces {
        piece.is_quoted = quoted
            .iter()
            .any(|span| span.start < piece.span.end && piece.span.start < span.end);
    }
    mark_topics(&mut pieces, query, candidate, body);
    let span_of = |run: &Range<usize>| pieces[run.start].span.start..pieces[run.end - 1].span.end;
    let fits = |run: &Range<usize>| {
        pieces
            .get(run.clone())
            .is_some_and(|run| run.iter().all(|piece| !piece.is_quoted))
            && text::len(body.text[span_of(run)].trim_end()) <= room
    };
    let core = core(&pieces, query, &fits)?;
    if !adds_something(&pieces, &pieces[core.clone()]) {
        return None;
    }
    let is_inside = |run: &Range<usize>| pieces[run.clone()].iter().all(|piece| piece.is_inside);
    let inside = grow(core, |run| fits(run) && is_inside(run));
    Some(span_of(&grow(inside, fits)))
}

/// Whether `core` is worth a line, beside what is already quoted of its passage.
fn adds_something(pieces: &[Piece], core: &[Piece]) -> bool {
    let of_passage = pieces.iter().filter(|piece| piece.is_inside);
    let (quoted, rest): (Vec<_>, Vec<_>) = of_passage.partition(|piece| piece.is_quoted);
    let bytes = |some: &[&Piece]| some.iter().map(|piece| piece.span.len()).sum::<usize>();
    let shown = topics_of(quoted.iter().copied());
    topics_of(core) & !shown != 0 || (shown == 0 && bytes(&quoted) < bytes(&rest))
}

fn topics_of<'a>(pieces: impl IntoIterator<Item = &'a Piece>) -> Topics {
    pieces.into_iter().fold(0, |all, piece| all | piece.topics)
}

/// The pieces of the passage numbered `at`, and the whole sentences near enough to share its line.
fn pieces_around(body: &Body, at: usize, room: usize) -> Vec<Piece> {
    let span_of =
        |at: usize| body.passages[at].span.start as usize..body.passages[at].span.end as usize;
    // No UTF-16 unit takes more than three bytes.
    let reach = span_of(at).start.saturating_sub(3 * room)..span_of(at).end + 3 * room;
    let first = body
        .passages
        .partition_point(|passage| (passage.span.end as usize) < reach.start);
    let near = (first..body.passages.len()).take_while(|&near| span_of(near).start < reach.end);
    let mut pieces = Vec::new();
    for near in near {
        let is_inside = near == at;
        let mut add = |span| {
            pieces.push(Piece {
                span,
                is_inside,
                is_quoted: false,
                topics: 0,
            })
        };
        for sentence in sentences(&body.text, span_of(near)) {
            if is_inside && text::len(body.text[sentence.clone()].trim_end()) > room {
                words_of(&body.text, sentence, room).for_each(&mut add);
            } else {
                add(sentence);
            }
        }
    }
    pieces
}

fn sentences(all: &str, passage: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut start = passage.start;
    let starts = sentence_starts(&all[passage.clone()]).map(move |at| passage.start + at);
    starts
        .chain([passage.end])
        .map(move |end| std::mem::replace(&mut start, end)..end)
}

/// Text without spaces is cut every few characters.
fn words_of(all: &str, mut rest: Range<usize>, room: usize) -> impl Iterator<Item = Range<usize>> {
    const LONGEST_WORD: usize = 30;
    std::iter::from_fn(move || {
        let rest_text = &all[rest.clone()];
        let least = rest_text.chars().next()?.len_utf8();
        let head = text::head(rest_text, LONGEST_WORD.min(room));
        let length = head
            .find(' ')
            .map_or(head.len(), |space| space + 1)
            .max(least);
        rest.start += length;
        Some(rest.start - length..rest.start)
    })
}

fn mark_topics(pieces: &mut [Piece], query: &Query, candidate: &Candidate, body: &Body) {
    let passage = &body.passages[candidate.passage];
    let entry = candidate.entry;
    let mut tokens = entry.tokens(&entry.outlines[candidate.passage]).chunks(1);
    words::searched(body.of(passage), |word| {
        let matches = query.matches(tokens.next().unwrap_or_default());
        let at = passage.span.start as usize + word.at;
        let holder = pieces.partition_point(|piece| piece.span.end <= at);
        // A label says who speaks in all of the passage, not which sentence is wanted.
        pieces[holder].topics |= matches.any & !matches.label;
    });
}

/// The shortest run of the passage's pieces that holds most of the message. Of equals, the first.
fn core(
    pieces: &[Piece],
    query: &Query,
    fits: &impl Fn(&Range<usize>) -> bool,
) -> Option<Range<usize>> {
    let inside = |first: usize| (first..pieces.len()).filter(|&at| pieces[at].is_inside);
    let runs = inside(0).flat_map(|first| {
        inside(first)
            .map(move |last| first..last + 1)
            .take_while(fits)
    });
    let weighed = runs.map(|run| (query.weight(topics_of(&pieces[run.clone()])), run));
    let best =
        weighed.min_by(|(a, one), (b, other)| b.total_cmp(a).then(one.len().cmp(&other.len())));
    best.map(|(_, run)| run)
}

/// Adds what follows and what comes before by turns, for as long as `fits` allows.
fn grow(mut run: Range<usize>, fits: impl Fn(&Range<usize>) -> bool) -> Range<usize> {
    loop {
        let before = run.clone();
        if fits(&(run.start..run.end + 1)) {
            run.end += 1;
        }
        if run.start > 0 && fits(&(run.start - 1..run.end)) {
            run.start -= 1;
        }
        if run == before {
            return run;
        }
    }
}
