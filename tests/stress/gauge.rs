//! A process's memory, threads and file descriptors over time.

use std::time::{Duration, Instant};

use crate::support::process_figure;

/// What is measured, and by how much it may rise beyond a quarter.
const MEASURES: [(&str, usize); 3] = [("KiB of heap", 2048), ("threads", 2), ("file descriptors", 4)];

pub struct Gauge {
    process: u32,
    readings: Vec<[usize; 3]>,
    last: Instant,
}

impl Gauge {
    pub fn new(process: u32) -> Self {
        Self { process, readings: Vec::new(), last: Instant::now() }
    }

    pub fn read_each(&mut self, interval: Duration) {
        if self.readings.is_empty() || self.last.elapsed() >= interval {
            self.read();
        }
    }

    pub fn read(&mut self) {
        let [heap, threads] = ["RssAnon", "Threads"].map(|name| process_figure(self.process, name));
        let descriptors = std::fs::read_dir(format!("/proc/{}/fd", self.process)).unwrap().count();
        self.readings.push([heap, threads, descriptors]);
        self.last = Instant::now();
    }

    /// The median of each fifth of the readings.
    fn fifths(&self, measure: usize) -> Vec<usize> {
        let median = |fifth: usize| {
            let [start, end] = [fifth, fifth + 1].map(|edge| edge * self.readings.len() / 5);
            let mut values = Vec::from_iter(self.readings[start..end.max(start + 1)].iter().map(|all| all[measure]));
            values.sort();
            values[values.len() / 2]
        };
        (0..5).map(median).collect()
    }

    pub fn summary(&self) -> String {
        let each = MEASURES.iter().enumerate().map(|(measure, (name, _))| format!("{:?} {name}", self.fifths(measure)));
        Vec::from_iter(each).join(", ")
    }

    /// Compares the last fifth with the second, since caches fill in the first.
    pub fn rises(&self) -> Vec<&'static str> {
        let rise = |(measure, (name, slack)): (usize, (&'static str, usize))| {
            let fifths = self.fifths(measure);
            (fifths[4] > fifths[1] + fifths[1] / 4 + slack).then_some(name)
        };
        MEASURES.into_iter().enumerate().filter_map(rise).collect()
    }
}
