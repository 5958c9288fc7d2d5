//! The plugin's hooks around tool calls, and its filters on what the model is sent and says.

use napi::bindgen_prelude::*;
use napi_derive::napi;

use super::Clawbrief;
use super::task::{self, Answer};
use super::values::{HostFacts, ListChange, LongString, OwnerNotice};
use crate::guard::{self, Ruling, Screened};
use crate::util::event_loop;
use crate::util::time::Clock;

#[napi(object, object_to_js = false)]
pub struct HostToolCall {
    pub name: String,
    pub kind: Option<String>,
    pub id: Option<String>,
}

/// With no field set, the call goes on as it is.
#[napi(object, object_from_js = false)]
#[derive(Default)]
pub struct ToolRuling {
    /// The call goes on with these, as JSON.
    pub args: Option<String>,
    /// For the model. With `approval`, it holds only if no owner answers.
    pub refusal: Option<String>,
    pub approval: Option<Approval>,
    pub notice: Option<OwnerNotice>,
}

#[napi(object, object_from_js = false)]
pub struct Approval {
    pub title: String,
    pub description: String,
    /// For `declined`.
    pub subject: String,
    /// What "always" changes.
    pub always: ListChange,
}

/// With neither field set, the model may see all of it.
#[napi(object, object_from_js = false)]
#[derive(Default)]
pub struct ScreenedResult {
    /// In place of those that were given, in their order.
    #[napi(ts_type = "Array<string>")]
    pub texts: Option<Vec<LongString>>,
    /// In place of the whole result.
    pub only: Option<&'static str>,
}

#[napi(object, object_from_js = false)]
pub struct MemoryHit {
    pub corpus: &'static str,
    pub path: String,
    pub score: f64,
    pub snippet: String,
}

#[napi(object, object_from_js = false)]
pub struct MemoryText {
    pub corpus: &'static str,
    pub path: String,
    pub content: String,
    pub from_line: u32,
    pub line_count: u32,
}

const CORPUS: &str = "memory";

#[napi]
impl Clawbrief {
    /// Whether the run is known to be the operator's, so that nothing more need be asked.
    #[napi(catch_unwind)]
    pub fn is_operator(&self, run_id: String) -> bool {
        self.engine
            .runs
            .by_id(&run_id)
            .is_some_and(|run| run.turn.is_operator())
    }

    /// `args` is JSON.
    #[napi(catch_unwind, ts_return_type = "ToolRuling | Promise<ToolRuling>")]
    pub fn check_tool_call<'env>(
        &self,
        env: &'env Env,
        facts: HostFacts,
        call: HostToolCall,
        args: String,
    ) -> Result<Answer<'env, ToolRuling>> {
        let Some(request) = self.engine.guarded(self.setup(&facts)?, facts.into()) else {
            return Ok(Either::A(ToolRuling::default()));
        };
        let engine = self.engine.clone();
        let mut call = call.with(serde_json::from_str(&args).unwrap_or_default());
        call.name = request.turn.runtime.host_tool(&call.name).to_owned();
        task::read(env, move || {
            Ok(engine.check_tool_call(&request, &call)?.into())
        })
    }

    /// An owner has refused an approval, or let it lapse, and is not asked the same for a while.
    #[napi(catch_unwind)]
    pub fn declined(&self, subject: String) {
        self.engine.history.declined(&subject);
        self.engine
            .guard
            .notices
            .close(&subject, Clock::system().now);
    }

    /// What the model may see of a result whose strings are `texts`.
    #[napi(
        catch_unwind,
        ts_return_type = "ScreenedResult | Promise<ScreenedResult>"
    )]
    pub fn screen_result<'env>(
        &self,
        env: &'env Env,
        facts: HostFacts,
        call: HostToolCall,
        is_error: bool,
        mut texts: Vec<String>,
    ) -> Result<Answer<'env, ScreenedResult>> {
        let Some(request) = self.engine.guarded(self.setup(&facts)?, facts.into()) else {
            return Ok(Either::A(ScreenedResult::default()));
        };
        let engine = self.engine.clone();
        let call = call.with(serde_json::Value::Null);
        task::read(env, move || {
            let screened = engine.with_check(&request, |check| {
                check.screened(&call, is_error, &mut texts)
            });
            Ok(screened?.into())
        })
    }

    /// `text` names files that were sent to a chat, or made for its run.
    #[napi(catch_unwind)]
    pub fn note_media(&self, facts: HostFacts, text: String) -> Result<()> {
        self.engine
            .note_media(&*self.setup(&facts)?, facts.into(), &text);
        Ok(())
    }

    /// What a line of the model's that holds `MEDIA:` becomes. `facts` need only the trace.
    #[napi(catch_unwind)]
    pub fn checked_reply(&self, facts: HostFacts, line: String) -> Result<String> {
        Ok(self
            .engine
            .checked_reply(&self.setup(&facts)?, facts.trace.as_deref(), line))
    }

    /// What a passage that the host adds to a prompt becomes. `facts` need only the trace.
    #[napi(catch_unwind)]
    pub fn checked_passage(&self, facts: HostFacts, passage: String) -> Result<String> {
        Ok(self
            .engine
            .checked_passage(&*self.setup(&facts)?, facts.trace.as_deref(), passage))
    }

    /// Our part of `memory_search` in the session's run. It is empty for the operator.
    #[napi(
        catch_unwind,
        ts_return_type = "Array<MemoryHit> | Promise<Array<MemoryHit>>"
    )]
    pub fn memory_search<'env>(
        &self,
        env: &'env Env,
        facts: HostFacts,
        query: String,
        most: Option<u32>,
    ) -> Result<Answer<'env, Vec<MemoryHit>>> {
        let Some(request) = self.engine.guarded(self.setup(&facts)?, facts.into()) else {
            return Ok(Either::A(Vec::new()));
        };
        let engine = self.engine.clone();
        task::read(env, move || {
            event_loop::may_block()?;
            let hits = engine.memory_search(&request, &query, most.map(|most| most as usize));
            let ranked = (1..).zip(hits).map(|(rank, hit)| MemoryHit {
                corpus: CORPUS,
                path: hit.path,
                score: 1.0 / f64::from(rank),
                snippet: hit.snippet,
            });
            Ok(ranked.collect())
        })
    }

    /// Our part of `memory_get`, likewise.
    #[napi(
        catch_unwind,
        ts_return_type = "MemoryText | null | Promise<MemoryText | null>"
    )]
    pub fn memory_get<'env>(
        &self,
        env: &'env Env,
        facts: HostFacts,
        path: String,
        from_line: Option<u32>,
        line_count: Option<u32>,
    ) -> Result<Answer<'env, Option<MemoryText>>> {
        let Some(request) = self.engine.guarded(self.setup(&facts)?, facts.into()) else {
            return Ok(Either::A(None));
        };
        let engine = self.engine.clone();
        let [from_line, lines] =
            [from_line, line_count].map(|count| count.map(|count| count as usize));
        task::read(env, move || {
            event_loop::may_block()?;
            Ok(engine
                .memory_get(&request, &path, from_line, lines)
                .map(|found| MemoryText {
                    corpus: CORPUS,
                    path: path.clone(),
                    content: found.text,
                    from_line: found.from_line as u32,
                    line_count: found.lines as u32,
                }))
        })
    }
}

impl HostToolCall {
    fn with(self, arguments: serde_json::Value) -> guard::ToolCall {
        guard::ToolCall {
            name: self.name.to_lowercase(),
            kind: self.kind,
            id: self.id,
            arguments,
        }
    }
}

impl From<Ruling> for ToolRuling {
    fn from(ruling: Ruling) -> Self {
        match ruling {
            Ruling::Allow => Self::default(),
            Ruling::Rewrite(args) => Self {
                args: Some(args.to_string()),
                ..Self::default()
            },
            Ruling::Refuse { reason, notice } => Self {
                refusal: Some(reason),
                notice: notice.map(Into::into),
                ..Self::default()
            },
            Ruling::Ask {
                title,
                description,
                reason,
                subject,
                always,
            } => Self {
                refusal: Some(reason),
                approval: Some(Approval {
                    title,
                    description,
                    subject,
                    always: always.into(),
                }),
                ..Self::default()
            },
        }
    }
}

impl From<Screened> for ScreenedResult {
    fn from(screened: Screened) -> Self {
        match screened {
            Screened::Whole => Self::default(),
            Screened::Texts(texts) => Self {
                texts: Some(texts.into_iter().map(LongString::Own).collect()),
                only: None,
            },
            Screened::Replaced(text) => Self {
                texts: None,
                only: Some(text),
            },
        }
    }
}
