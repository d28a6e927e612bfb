//! How the project's turns have gone, period by period.

use emendo_protocol::StatsPeriod;

use crate::{Memory, Result};

impl Memory {
    /// The time of the first turn that is on record.
    pub fn first_turn_at(&self) -> Result<Option<i64>> {
        Ok(self.one("SELECT min(at) FROM turns WHERE scope = ?", [self.project], |row| row.get(0))?.flatten())
    }

    /// Those with any turn, of the periods of `length` that follow `start`.
    pub fn periods(&self, start: i64, length: i64) -> Result<Vec<StatsPeriod>> {
        let sql = "SELECT ?2 + (at - ?2) / ?3 * ?3, count(*),
                sum(ending = 'done' AND passed IS NOT 0 AND NOT corrected AND 2 * undone <= hunks),
                sum(calls), sum(errors + (ending = 'error')), sum(hunks), sum(undone)
            FROM turns WHERE scope = ?1 AND at >= ?2 GROUP BY 1 ORDER BY 1";
        self.all(sql, [self.project, start, length], |row| {
            let (start, tasks, successes, calls, errors, hunks, undone) = row.try_into()?;
            Ok(StatsPeriod { start, tasks, successes, calls, errors, hunks, undone })
        })
    }
}
