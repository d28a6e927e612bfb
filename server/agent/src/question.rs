//! The `ask` tool: the model puts a question to the user.

use emendo_locale::tr;
use emendo_protocol::{Choice, EventBody};
use emendo_tools::{Context, Fault, Output, ToolError, fail_as};
use serde::Deserialize;

use crate::Approvals;
use crate::session::text::line;
use crate::tool_calls::Texts;
use crate::turn::Turn;

const MAX_OPTIONS: usize = 8;
const OPTION_CHARACTERS: usize = 300;
const QUESTION_CHARACTERS: usize = 2000;
const OWN_WORDS: &str = "other";

#[derive(Deserialize)]
pub(crate) struct Arguments {
    question: String,
    #[serde(default)]
    options: Texts,
    #[serde(default)]
    recommended: Texts,
}

fn unanswered() -> Output {
    let text = "Nobody is here to answer. Go on with what you recommend, and say what you assumed.";
    Output { remark: Some(tr!("not answered", "无人回答")), ..String::from(text).into() }
}

impl Turn {
    pub(crate) async fn ask_user(&self, arguments: Arguments, context: &Context) -> Result<Output, ToolError> {
        let title = line(&arguments.question, QUESTION_CHARACTERS);
        let options: Vec<String> = arguments.options.0.iter().map(|option| line(option, OPTION_CHARACTERS)).collect();
        if title.is_empty() || options.len() > MAX_OPTIONS {
            return fail_as(Fault::Arguments, format!("Give one question, and {MAX_OPTIONS} options at most."));
        }
        if self.course.lock().approvals != Approvals::Ask {
            return Ok(unanswered());
        }
        let recommended = arguments.recommended.0.first().map(|option| line(option, OPTION_CHARACTERS));
        let choice = |(index, option): (usize, &String)| Choice {
            id: (index + 1).to_string(),
            label: option.clone(),
            prompt: None,
            recommended: recommended.as_ref().is_some_and(|best| best.eq_ignore_ascii_case(option)).then_some(true),
        };
        let own_words = Choice {
            id: OWN_WORDS.into(),
            label: tr!("Answer in your own words", "自己输入回答"),
            prompt: Some(tr!("Your answer", "你的回答")),
            recommended: None,
        };
        let choices: Vec<Choice> = options.iter().enumerate().map(choice).chain([own_words]).collect();
        let question = |id, choices| EventBody::Question { id, title, detail: String::new(), choices };
        let Some(given) = context.unless_cancelled(self.put(choices.clone(), question)).await? else {
            return Ok(unanswered());
        };
        let chosen = choices.into_iter().find(|choice| choice.id == given.choice && choice.id != OWN_WORDS);
        let words = chosen.map(|choice| choice.label).into_iter().chain(given.text).collect::<Vec<_>>().join("\n");
        Ok(match words.trim() {
            "" => String::from("The user gave no answer. Go on with what you recommend.").into(),
            words => Output { remark: Some(line(words, 60)), ..format!("The user answered: {words}").into() },
        })
    }
}
