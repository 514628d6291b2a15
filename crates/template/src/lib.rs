//! Evaluates Azure Resource Manager templates, which is also what Bicep compiles to.
//!
//! It knows no database. [`deploy`] works out each resource in the order of their dependencies and
//! hands it to a [`Provider`]. A resource of a type that the provider lacks is skipped with a warning.
//!
//! Evaluation is lazy, and what only a skipped resource could tell is an *unknown* value. That
//! passes through expressions and modules, and is an error only in a resource that is deployed. So
//! a template for a whole application deploys its database, whatever else it holds.
//!
//! A module imports only those above it in this table.
//!
//! | Module | Job |
//! |---|---|
//! | `error` | Why a template did not deploy |
//! | `limits` | The bounds on size, nesting, copies and time |
//! | `json`, `syntax`, `value` | A template's JSON; the grammar of expressions; what they evaluate to |
//! | `ids`, `provider` | Resource ids; the types that callers use |
//! | `functions` | The functions that depend on their arguments alone |
//! | `evaluator`, `parameters` | Expressions, lambdas and loops; the checks of a parameter's type |
//! | `deployment` | A template's resources, modules and outputs |

mod deployment;
mod error;
mod evaluator;
mod functions;
mod ids;
mod json;
mod limits;
mod parameters;
mod provider;
mod syntax;
mod value;

pub use deployment::{deploy, validate};
pub use error::{Error, Refusal};
pub use functions::guid;
pub use ids::GROUP_TYPE;
pub use json::{SyntaxError, member, parse};
pub use parameters::type_name;
pub use provider::{Deployment, Outcome, Provider, Scope};
