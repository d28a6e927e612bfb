//! Groups, conditions and loops.

use std::env;
use std::path::Path;

use brush_parser::ast::{self, CompoundCommand, ExtendedTestExpr, UnaryPredicate};

use emendo_locale::tr;

use super::{Folders, Outcome, Shell, UNCLEAR, reached, union};
use crate::Dialect;
use crate::command::Origin;
use crate::inquiry::quoted;

impl Shell<'_, '_> {
    pub(super) fn redirected(
        &mut self,
        compound: &CompoundCommand,
        redirects: &Option<ast::RedirectList>,
        folders: Folders,
    ) -> Outcome {
        self.redirects(redirects, &folders);
        if !self.inquiry.descend() {
            return Outcome::staying_in(&folders);
        }
        let mut outcome = self.compound(compound, folders.clone());
        self.inquiry.ascend();
        // If a redirection fails, nothing inside runs.
        if redirects.is_some() {
            outcome.failure = union(outcome.failure, folders);
        }
        outcome
    }

    fn compound(&mut self, compound: &CompoundCommand, folders: Folders) -> Outcome {
        let after = match compound {
            CompoundCommand::BraceGroup(group) => return self.list(&group.list, folders),
            CompoundCommand::Subshell(subshell) => {
                self.list(&subshell.list, folders.clone());
                folders
            }
            CompoundCommand::IfClause(clause) => self.branches(clause, folders),
            CompoundCommand::ForClause(clause) => self.for_each(clause, folders),
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                let tested = self.list(&clause.0, folders.clone()).either();
                let after = self.list(&clause.1.list, tested.clone()).either();
                if tested != folders || after != folders {
                    self.inquiry.ask(tr!("changes folder in a loop", "会在循环中切换文件夹"));
                }
                union(after, tested)
            }
            CompoundCommand::CaseClause(clause) => {
                self.inquiry.ask(UNCLEAR);
                for word in clause.cases.iter().flat_map(|case| &case.patterns).chain([&clause.value]) {
                    self.text(&word.value, &folders[0]);
                }
                let lists = clause.cases.iter().filter_map(|case| case.cmd.as_ref());
                lists.fold(folders.clone(), |after, list| union(after, self.list(list, folders.clone()).either()))
            }
            CompoundCommand::Arithmetic(arithmetic) => {
                self.inquiry.ask(UNCLEAR);
                // The parser takes `( (command) )` for arithmetic too.
                self.script(&arithmetic.expr.value, &folders[0]);
                folders
            }
            CompoundCommand::ArithmeticForClause(clause) => {
                self.inquiry.ask(UNCLEAR);
                for expression in [&clause.initializer, &clause.condition, &clause.updater].into_iter().flatten() {
                    self.document(&expression.value, &folders[0]);
                }
                self.list(&clause.body.list, folders).either()
            }
            CompoundCommand::Coprocess(coprocess) => {
                self.inquiry.ask(UNCLEAR);
                self.command(&coprocess.body, folders.clone(), None);
                folders
            }
        };
        Outcome::staying_in(&after)
    }

    fn branches(&mut self, clause: &ast::IfClauseCommand, mut untaken: Folders) -> Folders {
        let others = clause.elses.iter().flatten().map(|other| (other.condition.as_ref(), &other.body));
        let mut after = Vec::new();
        for (condition, body) in [(Some(&clause.condition), &clause.then)].into_iter().chain(others) {
            let Some(condition) = condition else { return union(after, self.list(body, untaken).either()) };
            let tested = self.list(condition, untaken);
            untaken = reached(tested.failure, &tested.success);
            after = union(after, self.list(body, reached(tested.success, &untaken)).either());
        }
        union(after, untaken)
    }

    /// Judges the body once for each value.
    fn for_each(&mut self, clause: &ast::ForClauseCommand, start: Folders) -> Folders {
        let name = &clause.variable_name;
        // The shell and its children give meaning to the others.
        if !name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_')
            || name == "_"
            || env::var_os(name).is_some()
        {
            self.inquiry.ask(tr!("sets {}", "会设置 {}", quoted(name)));
        }
        let mut values = Vec::new();
        for word in clause.values.iter().flatten() {
            start.iter().for_each(|folder| values.extend(self.expand(&word.value, folder)));
        }
        let mut values: Vec<_> =
            values.into_iter().map(|word| (word.origin != Origin::Unknown).then_some(word.text)).collect();
        if values.is_empty() {
            values.push(None);
        }
        let mut folders = start.clone();
        for value in values {
            self.variables.insert(name.clone(), value);
            folders = union(self.list(&clause.body.list, folders.clone()).either(), folders);
            if self.inquiry.budget.spend(4).is_err() {
                break;
            }
        }
        // The number of rounds is not certain.
        if folders != start {
            self.inquiry.ask(tr!("changes folder in a loop", "会在循环中切换文件夹"));
        }
        self.variables.remove(name);
        folders
    }

    /// `[[ … ]]`, most of whose forms evaluate arithmetic.
    pub(super) fn test(&mut self, expression: &ExtendedTestExpr, folder: &Path) {
        use UnaryPredicate::{FileExists, FileExistsAndIsDir, FileExistsAndIsRegularFile};
        let mut pending = vec![expression];
        while let Some(expression) = pending.pop() {
            match expression {
                ExtendedTestExpr::UnaryTest(FileExists | FileExistsAndIsDir | FileExistsAndIsRegularFile, word) => {
                    match self.text(&word.value, folder) {
                        Some(name) => self.inquiry.require(self.inquiry.place(folder, Dialect::Posix).list(&name)),
                        None => self.inquiry.ask(UNCLEAR),
                    }
                    continue;
                }
                ExtendedTestExpr::Not(inner) | ExtendedTestExpr::Parenthesized(inner) => pending.push(inner),
                ExtendedTestExpr::And(left, right) | ExtendedTestExpr::Or(left, right) => {
                    pending.extend([&**left, right])
                }
                ExtendedTestExpr::UnaryTest(_, word) => drop(self.text(&word.value, folder)),
                ExtendedTestExpr::BinaryTest(_, left, right) => {
                    drop([left, right].map(|word| self.text(&word.value, folder)))
                }
            }
            self.inquiry.ask(UNCLEAR);
        }
    }
}
