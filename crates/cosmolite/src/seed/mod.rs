//! Seeds: an account's resources and items, as files that a team keeps in git.
//!
//! ```text
//! <database>/database.json                     optional
//! <database>/<container>/container.json
//! <database>/<container>/*.json, *.jsonl       items; also under items/
//! <database>/<container>/sprocs/<id>.js        also udfs/
//! <database>/<container>/triggers/<id>.<type>.<operation>.js
//! ```
//!
//! Each module imports only those above it:
//!
//! | Module | Job |
//! |---|---|
//! | `error` | A cause, with its file and line |
//! | `text`, `layout`, `names` | Bytes as text, the names of files, and ids as file names |
//! | `wrappers`, `settings`, `bicep` | Where a file's items are, typos in its settings, and the Bicep compiler |
//! | `ids`, `statements` | The ids that items lack; the commands of a shell script |
//! | `large_file` | A large file of JSON Lines, in parts |
//! | `item_file` | A file of items |
//! | `step` | What one file asks for |
//! | `read`, `write` | A whole folder |
//! | `template`, `shell` | A template, or scripts, in the place of a folder |

mod bicep;
mod error;
mod ids;
mod item_file;
mod large_file;
mod layout;
mod names;
mod read;
mod settings;
mod shell;
mod statements;
mod step;
mod template;
mod text;
mod wrappers;
mod write;

pub use error::SeedError;
pub use ids::IdRepairs;
pub use item_file::ItemFile;
pub use layout::key_definition;
pub(crate) use read::read_databases;
pub use read::read_folder;
pub use settings::{check as check_settings, hint};
pub use shell::Scripts;
pub use step::{Action, Step};
pub use template::Template;
pub use text::read as read_text;
pub use write::FolderWriter;
