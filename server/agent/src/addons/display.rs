//! The plugins' buttons and cards.

use emendo_protocol::{Button, Buttons, Card, EventBody};

use crate::Agent;
use crate::turn::Turn;

impl Agent {
    pub(crate) fn buttons(&self) -> Buttons {
        let buttons = self.plugins().map(|(_, plugins)| plugins.buttons()).unwrap_or_default();
        self.show_buttons(buttons.clone());
        Buttons { buttons }
    }

    /// Tells the doors if they have changed.
    pub(super) fn show_buttons(&self, buttons: Vec<Button>) {
        let mut shown = self.addons.buttons.lock();
        if *shown != buttons {
            shown.clone_from(&buttons);
            self.emitter.emit("", EventBody::ButtonsUpdated(Buttons { buttons }));
        }
    }
}

impl Turn {
    /// A sub-agent's are shown in the conversation that the user sees.
    pub(crate) fn show_cards(&self, cards: &[Card]) {
        for mut card in cards.iter().cloned() {
            let actions = card.actions.iter_mut().flat_map(|it| [&mut it.label, &mut it.detail, &mut it.command]);
            actions.chain([&mut card.title, &mut card.text]).for_each(|text| self.agent.store.hide_keys(text));
            self.principal().emit(EventBody::Card(card));
        }
    }
}
