//! A TOML document whose every part knows its place.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use groupshared::Number;

use super::words::choose;
use crate::error::Context;
use crate::place::JobText;
use crate::{Error, Fault, Place, Result};

#[derive(Clone, Debug)]
pub struct Node {
    pub place: Place,
    pub value: Value,
}

#[derive(Clone, Debug)]
pub enum Value {
    Bool(bool),
    Number(Number),
    Text(String),
    List(Vec<Node>),
    Table(Vec<Entry>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: String,
    pub place: Place,
    pub node: Node,
}

impl Node {
    pub fn parse(file: JobText) -> Result<Self> {
        let file = Arc::new(file);
        let table = DeTable::parse(&file.text).map_err(|error| {
            let place = Place(Some((file.clone(), error.span().unwrap_or_default())));
            place.error(Fault::Syntax {
                complaint: error.message().into(),
                text: place.text().into(),
            })
        })?;
        Self::convert(&file, Spanned::new(0..0, DeValue::Table(table.into_inner())))
    }

    fn convert(file: &Arc<JobText>, value: Spanned<DeValue<'_>>) -> Result<Self> {
        let place = Place(Some((file.clone(), value.span())));
        let value = match value.into_inner() {
            DeValue::Boolean(value) => Value::Bool(value),
            DeValue::String(text) => Value::Text(text.into()),
            DeValue::Integer(digits) => {
                let value = i128::from_str_radix(digits.as_str(), digits.radix());
                Value::Number(Number::Integer(
                    value.map_err(|_| {
                        place.error(Fault::NotANumber { word: place.text().into() })
                    })?,
                ))
            }
            DeValue::Float(digits) => Value::Number(digits.as_str().parse::<Number>().at(&place)?),
            DeValue::Datetime(_) => {
                return Err(place.error(Fault::Expected {
                    wanted: "a number or a string",
                    found: "a date or time".into(),
                }));
            }
            DeValue::Array(items) => Value::List(
                items.into_iter().map(|item| Self::convert(file, item)).collect::<Result<_>>()?,
            ),
            DeValue::Table(table) => {
                let entries = table.into_iter().map(|(key, value)| {
                    let place = Place(Some((file.clone(), key.span())));
                    Ok(Entry {
                        key: key.into_inner().into(),
                        place,
                        node: Self::convert(file, value)?,
                    })
                });
                Value::Table(entries.collect::<Result<_>>()?)
            }
        };
        Ok(Self { place, value })
    }

    pub fn expected(&self, wanted: &'static str) -> Error {
        let found = match &self.value {
            Value::Bool(value) => format!("`{value}`"),
            Value::Number(number) => number.to_string(),
            Value::Text(_) => "a string".into(),
            Value::List(items) if items.is_empty() => "an empty list".into(),
            Value::List(_) => "a list".into(),
            Value::Table(_) => "a table".into(),
        };
        self.place.error(Fault::Expected { wanted, found })
    }

    pub fn bool(&self) -> Result<bool> {
        match self.value {
            Value::Bool(value) => Ok(value),
            _ => Err(self.expected("`true` or `false`")),
        }
    }

    pub fn text(&self) -> Result<&str> {
        match &self.value {
            Value::Text(text) => Ok(text),
            _ => Err(self.expected("a string")),
        }
    }

    /// A number, a bool, or a bit pattern in a string.
    pub fn number(&self) -> Result<Number> {
        let number = match &self.value {
            Value::Number(number) => Some(*number),
            Value::Bool(value) => Some(Number::Integer((*value).into())),
            Value::Text(text) => {
                let digits = text.strip_prefix("0x").or(text.strip_prefix("0X"));
                digits.and_then(|digits| u64::from_str_radix(digits, 16).ok()).map(Number::Bits)
            }
            _ => None,
        };
        number.ok_or_else(|| self.expected("a number"))
    }

    pub fn integer<T: TryFrom<i128>>(&self) -> Result<T> {
        let whole = self.number()?.to_integer().and_then(|value| value.try_into().ok());
        whole.ok_or_else(|| self.expected("a whole number that is neither negative nor huge"))
    }

    /// A path, relative to the job.
    pub fn path(&self) -> Result<PathBuf> {
        let folder = self.place.0.as_ref().and_then(|(file, _)| file.path.parent());
        Ok(folder.unwrap_or(Path::new("")).join(self.text()?.replace('\\', "/")))
    }

    pub fn choice<T: Copy>(&self, what: &'static str, choices: &[(&str, T)]) -> Result<T> {
        choose(what, self.text()?, choices).at(&self.place)
    }

    /// The items of a list. Anything else is a list of one.
    pub fn items(&self) -> &[Node] {
        match &self.value {
            Value::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn each<T>(&self, read: impl FnMut(&Node) -> Result<T>) -> Result<Vec<T>> {
        self.items().iter().map(read).collect()
    }

    /// The items of lists within lists, in order.
    pub fn leaves(&self) -> Vec<&Node> {
        match &self.value {
            Value::List(items) => items.iter().flat_map(Node::leaves).collect(),
            _ => vec![self],
        }
    }

    pub fn entries(&self) -> Result<&[Entry]> {
        match &self.value {
            Value::Table(entries) => Ok(entries),
            _ => Err(self.expected("a table")),
        }
    }

    /// Nothing, unless it is a table.
    pub fn entries_mut(&mut self) -> &mut [Entry] {
        match &mut self.value {
            Value::Table(entries) => entries,
            _ => &mut [],
        }
    }

    pub fn member(&self, key: &str) -> Option<&Self> {
        Table { entries: self.entries().ok()?, place: &self.place }.get(key)
    }

    /// About the memory that it takes, in terms of an expression.
    pub fn weight(&self) -> usize {
        1 + match &self.value {
            Value::Text(text) => text.len() / 8,
            Value::List(items) => items.iter().map(Self::weight).sum(),
            Value::Table(entries) => {
                entries.iter().map(|it| it.key.len() / 8 + it.node.weight()).sum()
            }
            _ => 0,
        }
    }

    /// A table that has no keys but these.
    pub fn table(&self, keys: &[&[&'static str]]) -> Result<Table<'_>> {
        let (entries, keys) = (self.entries()?, keys.concat());
        match entries.iter().find(|entry| !keys.contains(&entry.key.as_str())) {
            Some(Entry { key, place, .. }) => Err(place.error(Fault::unknown("key", key, keys))),
            None => Ok(Table { entries, place: &self.place }),
        }
    }

    /// A table with this as the value of its one key.
    pub fn under(&self, key: &str) -> Self {
        let entry = Entry { key: key.into(), place: self.place.clone(), node: self.clone() };
        Self { place: self.place.clone(), value: Value::Table(vec![entry]) }
    }
}

#[derive(Clone, Copy)]
pub struct Table<'a> {
    pub entries: &'a [Entry],
    pub place: &'a Place,
}

impl<'a> Table<'a> {
    pub fn get(&self, key: &str) -> Option<&'a Node> {
        self.entries.iter().find(|entry| entry.key == key).map(|entry| &entry.node)
    }

    pub fn optional<T>(
        &self,
        key: &str,
        read: impl FnOnce(&'a Node) -> Result<T>,
    ) -> Result<Option<T>> {
        self.get(key).map(read).transpose()
    }

    pub fn or_default<T: Default>(
        &self,
        key: &str,
        read: impl FnOnce(&'a Node) -> Result<T>,
    ) -> Result<T> {
        Ok(self.optional(key, read)?.unwrap_or_default())
    }

    pub fn required(&self, key: &str) -> Result<&'a Node> {
        self.get(key).ok_or_else(|| self.place.error(Fault::MissingKey { key: key.into() }))
    }

    /// Reads each entry of the table under a key.
    pub fn named<T>(&self, key: &str, read: impl FnMut(&Entry) -> Result<T>) -> Result<Vec<T>> {
        self.or_default(key, |node| node.entries()?.iter().map(read).collect())
    }

    /// The entry for one of some keys that exclude each other.
    pub fn one_of(&self, keys: &[&str]) -> Result<Option<&'a Entry>> {
        let mut found = self.entries.iter().filter(|entry| keys.contains(&entry.key.as_str()));
        let first = found.next();
        if let Some(first) = first {
            self.refuse(found.next(), &first.key)?;
        }
        Ok(first)
    }

    /// Refuses all keys but these, which `reason` allows.
    pub fn only(&self, keys: &[&[&str]], reason: &str) -> Result<()> {
        let keys = keys.concat();
        let is_other = |entry: &&Entry| entry.key != reason && !keys.contains(&entry.key.as_str());
        self.refuse(self.entries.iter().find(is_other), reason)
    }

    fn refuse(&self, entry: Option<&Entry>, reason: &str) -> Result<()> {
        match entry {
            Some(Entry { key, place, .. }) => {
                Err(place.error(Fault::ExclusiveKeys { key: key.clone(), other: reason.into() }))
            }
            None => Ok(()),
        }
    }
}
