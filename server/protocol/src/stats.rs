//! What the memory holds, and how the project's tasks have gone.

wire! {
    pub struct StatsParams {}

    pub struct Stats {
        /// 1 or 7.
        pub period_days: u32,
        /// Those with any task, the oldest first.
        pub periods: Vec<StatsPeriod>,
        pub preferences: Vec<StatsPreference>,
        pub lessons: u32,
        pub facts: u32,
        pub strategies: u32,
        pub episodes: u32,
        pub reflection_requests: u32,
        #[cfg_attr(test, ts(type = "number"))]
        pub reflection_tokens: i64,
        /// In US dollars, or null if the price of any request is unknown.
        pub reflection_cost: Option<f64>,
    }

    #[derive(Copy)]
    pub struct StatsPeriod {
        /// Milliseconds since 1970.
        #[cfg_attr(test, ts(type = "number"))]
        pub start: i64,
        pub tasks: u32,
        /// Those that ended by themselves, failed no last check, and were neither corrected nor mostly undone.
        pub successes: u32,
        pub calls: u32,
        /// Failed calls and failed turns.
        pub errors: u32,
        pub hunks: u32,
        pub undone: u32,
    }

    /// How many signs there are that the user wants more of something, and less.
    #[derive(Copy)]
    pub struct StatsPreference {
        pub of: StatsTrait,
        pub more: u32,
        pub less: u32,
    }

    #[derive(Copy)]
    pub enum StatsTrait {
        Brevity,
        Caution,
        Initiative,
    }
}
