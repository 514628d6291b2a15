//! A Resource Manager template and its parameters, from the files that a team deploys with.

use std::path::{Path, PathBuf};

use cosmolite_template::{member, type_name};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::error::SeedError;
use super::layout::has_extension;
use super::{bicep, text};

/// It serializes as the body of the control API's route `templates`.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Template {
    #[serde(skip)]
    pub file: PathBuf,
    pub template: Value,
    /// Each name has an object with its `value`.
    pub parameters: Map<String, Value>,
}

impl Template {
    /// Whether the file is meant as a template, even one with a fault, and not as items.
    pub fn is_in(file: &Path) -> bool {
        let names_schema = |text: String| text.to_lowercase().contains("deploymenttemplate.json");
        let has_resources = |it: Value| !member(&it, "resources").is_null();
        has_extension(file, &["bicep", "bicepparam"])
            || file.is_file()
                && text::read(file).is_ok_and(|text| {
                    parse(file, &text).is_ok_and(has_resources) || names_schema(text)
                })
    }

    /// Reads JSON, a `.bicep` file, or a `.bicepparam` file with the template that it uses. Each of
    /// `parameters` is a file of them or `NAME=VALUE`, and a later one beats an earlier.
    pub fn read(file: &Path, parameters: &[PathBuf]) -> Result<Self, SeedError> {
        let (template, own_parameters) = if has_extension(file, &["bicepparam"]) {
            let [template, parameters] = compile_parameters(file)?;
            (template, Some(parameters))
        } else if has_extension(file, &["bicep"]) {
            (parse(file, &bicep::compile("build", file)?)?, None)
        } else {
            (parse(file, &text::read(file)?)?, None)
        };
        if member(&template, "resources").is_null() {
            let cause =
                "this is neither a seed folder nor a template, which would have 'resources'";
            return Err(SeedError::in_file(file)(cause));
        }
        let mut read = Self { file: file.to_owned(), template, parameters: Map::new() };
        own_parameters.iter().try_for_each(|own| read.add_all(file, own))?;
        parameters.iter().try_for_each(|given| read.add(given))?;
        Ok(read)
    }

    fn add(&mut self, given: &Path) -> Result<(), SeedError> {
        let typed = given.to_string_lossy();
        if let Some((name, value)) = typed.split_once('=').filter(|_| !given.exists()) {
            // A value in cosmolite.toml has been taken for a path, and put under that file's folder.
            let name = name.rsplit(std::path::is_separator).next().unwrap_or(name);
            self.set(name, json!({ "value": self.typed_value(name, value) }));
            return Ok(());
        }
        // The Azure CLI takes a file with an at sign before it.
        let file = typed.strip_prefix('@').map_or(given, Path::new);
        match has_extension(file, &["bicepparam"]) {
            true => self.add_all(file, &compile_parameters(file)?[1]),
            false => self.add_all(file, &parse(file, &text::read(file)?)?),
        }
    }

    fn add_all(&mut self, file: &Path, document: &Value) -> Result<(), SeedError> {
        let listed =
            Some(member(document, "parameters")).filter(|it| it.is_object()).unwrap_or(document);
        let is_parameter = |it: &Value| {
            it.as_object().is_some_and(|it| {
                it.keys().any(|key| ["value", "reference"].contains(&key.to_lowercase().as_str()))
            })
        };
        let Some(all) = listed.as_object().filter(|all| all.values().all(is_parameter)) else {
            let cause = r#"a file of parameters looks like {"parameters": {"NAME": {"value": 1}}}"#;
            return Err(SeedError::in_file(file)(cause));
        };
        all.iter().for_each(|(name, given)| self.set(name, given.clone()));
        Ok(())
    }

    fn set(&mut self, name: &str, given: Value) {
        self.parameters.retain(|earlier, _| !earlier.eq_ignore_ascii_case(name));
        self.parameters.insert(name.to_owned(), given);
    }

    /// What is typed is JSON, unless the template wants a string or it cannot be read as JSON.
    fn typed_value(&self, name: &str, typed: &str) -> Value {
        let declared = member(member(&self.template, "parameters"), name);
        let json = match type_name(&self.template, declared) {
            "String" | "SecureString" => None,
            "Bool" => typed.to_lowercase().parse().ok(),
            _ => cosmolite_template::parse(typed).ok(),
        };
        json.unwrap_or_else(|| typed.into())
    }
}

/// Returns the template and the parameters.
fn compile_parameters(file: &Path) -> Result<[Value; 2], SeedError> {
    let both: Value =
        bicep::compile("build-params", file)?.parse().map_err(SeedError::in_file(file))?;
    let part = |name: &str| parse(file, both[name].as_str().unwrap_or_default());
    Ok([part("templateJson")?, part("parametersJson")?])
}

fn parse(file: &Path, text: &str) -> Result<Value, SeedError> {
    cosmolite_template::parse(text).map_err(|error| SeedError {
        line: Some(error.line),
        ..SeedError::in_file(file)(error.cause)
    })
}
