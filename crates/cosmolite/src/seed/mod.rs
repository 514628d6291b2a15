//! Seeds: an account's resources and items, as files that a team keeps in git.
//!
//! ```text
//! <database>/database.json                     optional
//! <database>/<container>/container.json
//! <database>/<container>/*.json, *.jsonl       items; also under items/
//! <database>/<container>/sprocs/<id>.js        also udfs/
//! <database>/<container>/triggers/<id>.<type>.<operation>.js
//! ```

mod error;
mod ids;
mod item_file;
mod layout;
mod names;
mod read;
mod settings;
mod step;
mod text;
mod wrappers;
mod write;

pub use error::SeedError;
pub use ids::IdRepairs;
pub use item_file::ItemFile;
pub use read::read_folder;
pub use step::{Action, Step};
pub use write::FolderWriter;
