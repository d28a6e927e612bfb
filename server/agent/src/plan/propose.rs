//! The `plan` tool: a model's plan becomes the session's.

use emendo_protocol::{Mode, PlanStatus};
use emendo_tools::{Context, Fault, Output, ToolError, fail_as};

use super::draft::Draft;
use super::{Plan, document};
use crate::Result;
use crate::history::Conversation;
use crate::session::TITLE_CHARACTERS;
use crate::session::text::line;
use crate::turn::{Turn, stored_name};

impl Plan {
    /// For the model: each step in a line, with how it stands.
    pub(crate) fn overview(&self) -> String {
        let lines = self.draft.steps.iter().map(|step| {
            let note =
                Some(self.progress(&step.id).note).filter(|note| !note.is_empty()).map(|note| format!(": {note}"));
            format!(
                "- {}: {} ({}{})\n",
                step.id,
                step.title,
                stored_name(self.status_of(&step.id)),
                note.unwrap_or_default()
            )
        });
        format!("{}\n{}", self.draft.title, lines.collect::<String>())
    }

    /// For the model that is to change it. The user may have edited it since the model wrote it.
    pub(crate) fn revision_note(&self) -> String {
        let plan = serde_json::to_string(&self.draft).unwrap_or_default();
        if !self.is_replanning {
            return format!("[Call plan again, with the whole of this plan changed as the user asks:]\n{plan}");
        }
        format!(
            "[Call plan with only the steps that are left to do. Those that are done or skipped stay, and new ones can come after them. The plan, and how it stands:]\n{plan}\n{}",
            self.overview()
        )
    }

    /// The steps that are over, and then the draft's.
    fn replanned(mut self, mut draft: Draft) -> std::result::Result<Self, String> {
        let mut kept = self.draft.steps.clone();
        kept.retain(|step| self.is_over(&step.id));
        let ids: Vec<String> = kept.iter().map(|step| step.id.clone()).collect();
        kept.iter_mut().for_each(|step| step.after.0.retain(|earlier| ids.contains(earlier)));
        // A model may list them again.
        draft.steps.retain(|step| !kept.iter().any(|over| over.id == step.id && over.title == step.title.trim()));
        if let Some(step) = draft.steps.iter().find(|step| ids.contains(&step.id)) {
            return Err(format!("The id {} belongs to a step that is over. Give the new step another.", step.id));
        }
        draft.steps.splice(..0, kept);
        self.progress.retain(|id, _| ids.contains(id));
        let (draft, revision) = (draft.checked()?, self.revision + 1);
        Ok(Self { draft, revision, status: PlanStatus::Proposed, is_replanning: false, document: None, ..self })
    }
}

impl Turn {
    pub(crate) fn take_plan(&self, draft: Draft, context: &Context) -> std::result::Result<Output, ToolError> {
        if context.permissions.mode != Mode::Plan {
            return fail_as(
                Fault::Forbidden,
                "plan is only for plan mode. Do the work, and keep a checklist with the todo tool if it is long.",
            );
        }
        match self.put_forward(draft)? {
            Ok(()) => {
                Ok(String::from("The user has the plan. Emendo will hand you its steps if they approve it.").into())
            }
            Err(why) => fail_as(Fault::Arguments, why),
        }
    }

    /// A model that calls no tools writes its plan as a list.
    pub(crate) fn take_listed_plan(&self, request: &str, conversation: &Conversation<'_>) -> Result<()> {
        let draft = document::from_list(&line(request, TITLE_CHARACTERS), conversation.last_reply());
        draft.map_or(Ok(()), |draft| self.put_forward(draft).map(drop))
    }

    /// The inner error is what the model must mend.
    fn put_forward(&self, draft: Draft) -> Result<std::result::Result<(), String>> {
        let (agent, session) = (&self.agent, &self.origin.session);
        // A document with a mistake changes nothing, and is reported when it is saved.
        let _ = agent.edited_plan(session);
        let _alone = agent.planning.lock();
        let plan = match agent.stored_plan(session)? {
            Some((turn, mut earlier)) if earlier.edited_during.as_deref() == Some(&self.origin.turn) => {
                earlier.edited_during = None;
                agent.store_plan(session, &turn, &earlier)?;
                Err(format!("The user has just edited the plan. Keep their changes. {}", earlier.revision_note()))
            }
            Some((_, earlier)) if earlier.is_replanning => earlier.replanned(draft),
            earlier => {
                draft.checked().map(|draft| Plan::new(draft, earlier.map_or(1, |(_, earlier)| earlier.revision + 1)))
            }
        };
        if let Ok(plan) = &plan {
            agent.store_plan(session, &self.origin.turn, plan)?;
            self.course.lock().has_proposed = true;
        }
        Ok(plan.map(drop))
    }
}
