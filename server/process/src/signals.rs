//! The system asking the process to end.

#[cfg(unix)]
use tokio::signal::unix::{Signal, SignalKind, signal};

#[derive(Default)]
pub struct Signals {
    /// Once caught, a signal never has its default effect again, so these listen for good.
    #[cfg(unix)]
    endings: Option<(Signal, Signal)>,
    /// Nothing more is to be asked or started.
    pub is_ending: bool,
}

impl Signals {
    /// Waits until the process is to end, or for `ctrl_c`.
    pub async fn ending_or(&mut self, ctrl_c: impl Future) {
        if !self.is_ending {
            self.is_ending = tokio::select! {
                () = self.next() => true,
                _ = ctrl_c => false,
            };
        }
    }

    async fn next(&mut self) {
        #[cfg(unix)]
        {
            let listen = || signal(SignalKind::terminate()).ok().zip(signal(SignalKind::hangup()).ok());
            self.endings = self.endings.take().or_else(listen);
            if let Some((terminate, hangup)) = &mut self.endings {
                return tokio::select! {
                    _ = terminate.recv() => {}
                    _ = hangup.recv() => {}
                };
            }
        }
        std::future::pending().await
    }
}
