//! Tells the user, for as long as it lasts, that the microphone or the speakers are in use.

use std::sync::Arc;

use emendo_locale::tr;
use emendo_protocol::EventBody;
use parking_lot::Mutex;

pub struct Sign {
    /// By [`Activity`]. A silenced reply's player may end after the next one's has begun.
    counts: Mutex<[usize; 2]>,
    emit: Box<dyn Fn(EventBody) + Send + Sync>,
}

#[derive(Clone, Copy)]
pub(crate) enum Activity {
    Recording,
    Speaking,
}

/// The sign shows the activity until this is dropped.
pub(crate) struct Lit(Arc<Sign>, Activity);

impl Sign {
    pub fn new(emit: impl Fn(EventBody) + Send + Sync + 'static) -> Arc<Sign> {
        Arc::new(Sign { counts: Mutex::default(), emit: Box::new(emit) })
    }

    pub(crate) fn light(self: &Arc<Self>, activity: Activity) -> Lit {
        self.count(activity, 1);
        Lit(self.clone(), activity)
    }

    fn count(&self, activity: Activity, change: isize) {
        let mut counts = self.counts.lock();
        counts[activity as usize] = counts[activity as usize].saturating_add_signed(change);
        let [recording, speaking] = counts.map(|count| count > 0);
        let text = match (recording, speaking) {
            (true, _) => tr!("Recording", "正在录音"),
            (_, true) => tr!("Speaking", "正在朗读"),
            _ => String::new(),
        };
        (self.emit)(EventBody::VoiceUpdated { recording, speaking, text });
    }
}

impl Drop for Lit {
    fn drop(&mut self) {
        self.0.count(self.1, -1);
    }
}
