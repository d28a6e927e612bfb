//! Tools for documents, databases and arithmetic.

mod calculate;
pub(crate) mod document;
mod sql;

use crate::Tool;

pub(crate) const TOOLS: &[&dyn Tool] = &[&document::ReadDocument, &sql::Sql, &sql::Statistics, &calculate::Calculate];
