//! A bar on standard error, where that is a terminal and the run is long.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

const PATIENCE: Duration = Duration::from_millis(500);

/// It clears itself when it is dropped.
pub struct Progress {
    bar: ProgressBar,
    is_shown: AtomicBool,
}

impl Progress {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{percent:>3}% {bar:30} {wide_msg}");
        let bar = ProgressBar::hidden()
            .with_style(style.expect("the template is valid"))
            .with_finish(ProgressFinish::AndClear);
        Self { bar, is_shown: false.into() }
    }

    pub fn start(&self, stage: String, steps: usize) {
        self.bar.set_position(0);
        self.bar.set_length(steps as u64);
        self.bar.set_message(stage);
    }

    pub fn advance(&self, steps: usize) {
        if self.bar.elapsed() > PATIENCE && !self.is_shown.swap(true, Ordering::Relaxed) {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.inc(steps as u64);
    }
}
