//! From TOML to passes. A call becomes the passes of its routine, with the arguments put in, so
//! nothing that runs a job knows of routines.

use std::collections::HashSet;

use super::formula::Argument;
use super::node::{Entry, Table};
use super::parse::{DISPATCH_KEYS, code, constants, key, name};
use super::*;
use crate::error::{Context, fail};

const ACTION_KEYS: &[&str] = &[
    "dispatch",
    "threads",
    "indirect",
    "copy",
    "copy_counter",
    "set_counter",
    "clear",
    "swap",
    "pass",
    "call",
];
const CONTROL_KEYS: &[&str] = &["repeat", "index", "when"];
const PASS_KEYS: &[&str] = &["to", "offset", "value", "with"];

// Ten routines that each call the next ten times would be ten billion passes.
const MAX_CALLED_PASSES: usize = 10_000;
const MAX_CALLED_TERMS: usize = 1_000_000;
const MAX_DEPTH: usize = 32;

pub struct PassReader<'a> {
    routines: &'a [Entry],
    resources: HashSet<&'a str>,
    /// The routines that are being read, outermost first.
    calls: Vec<&'a str>,
    called: HashSet<&'a str>,
    /// Those of the innermost routine.
    arguments: Vec<Argument>,
    /// What its parameters and its counters stand for. The last of a name counts.
    meanings: Vec<Argument>,
    depth: usize,
    called_passes: usize,
    called_terms: usize,
}

impl<'a> PassReader<'a> {
    pub fn new(job: Table<'a>) -> Result<Self> {
        let resources = job.or_default("resources", Node::entries)?;
        Ok(Self {
            routines: job.or_default("routines", Node::entries)?,
            resources: resources.iter().map(|entry| entry.key.as_str()).collect(),
            calls: Vec::new(),
            called: HashSet::new(),
            arguments: Vec::new(),
            meanings: Vec::new(),
            depth: 0,
            called_passes: 0,
            called_terms: 0,
        })
    }

    pub fn passes(&mut self, list: &Node) -> Result<Vec<Pass>> {
        list.each(|node| {
            self.pass(node.table(&[ACTION_KEYS, DISPATCH_KEYS, CONTROL_KEYS, PASS_KEYS])?)
        })
    }

    /// The one dispatch that a job gives at its top.
    pub fn lone_dispatch(&mut self, grid: &Entry, job: Table<'_>) -> Result<Pass> {
        let mut dispatch = Dispatch::from(self.grid(grid, job)?);
        dispatch.bind = self.bindings(job)?;
        Ok(Pass { place: grid.place.clone(), ..Action::Dispatch(dispatch).into() })
    }

    /// Finds the mistakes in the routines that nothing calls.
    pub fn finish(mut self) -> Result<()> {
        for routine in self.routines {
            if !self.called.contains(routine.key.as_str()) {
                let itself = |name: Name| Argument { value: Formula::name(&name.text), name };
                self.enter(routine, parameters(routine)?.into_iter().map(itself).collect())?;
            }
        }
        Ok(())
    }

    fn pass(&mut self, table: Table<'_>) -> Result<Pass> {
        let Some(entry) = table.one_of(ACTION_KEYS)? else {
            return Err(table.place.error(Fault::NoAction { keys: ACTION_KEYS }));
        };
        if !self.calls.is_empty() {
            self.called_passes += 1;
            if self.called_passes > MAX_CALLED_PASSES {
                fail!(ManyPasses { limit: MAX_CALLED_PASSES });
            } else if self.depth >= MAX_DEPTH {
                return Err(entry.place.error(Fault::DeepPasses { limit: MAX_DEPTH }));
            }
        }
        let index = table.optional("index", Node::text)?;
        let count = match index {
            Some(_) => Some(self.formula(table.required("repeat")?)?),
            None => table.optional("repeat", |node| self.formula(node))?,
        };
        let outer_meanings = self.meanings.len();
        let repeat = count.map(|count| (count, self.counter(index.unwrap_or("iteration"))));
        let when = table.optional("when", |node| self.formula(node))?;
        self.depth += 1;
        let action = self.action(entry, table)?;
        self.depth -= 1;
        self.meanings.truncate(outer_meanings);
        Ok(Pass { action, repeat, when, place: entry.place.clone() })
    }

    /// Renames a routine's counter if an argument speaks of another by that name.
    fn counter(&mut self, name: &str) -> String {
        let mut own = name.to_owned();
        if !self.calls.is_empty() {
            while self.arguments.iter().any(|it| it.value.names().contains(&own.as_str())) {
                own.push('\'');
            }
            self.meanings.push(Argument { name: name.into(), value: Formula::name(&own) });
        }
        own
    }

    fn action(&mut self, entry: &Entry, table: Table<'_>) -> Result<Action> {
        let node = &entry.node;
        let own_keys: &[&[&str]] = match entry.key.as_str() {
            "dispatch" | "threads" => &[DISPATCH_KEYS],
            "indirect" => &[DISPATCH_KEYS, &["offset"]],
            "copy" => &[&["to"]],
            "copy_counter" => &[&["to", "offset"]],
            "set_counter" | "clear" => &[&["value"]],
            "call" => &[&["with"]],
            _ => &[],
        };
        table.only(&[CONTROL_KEYS, &["parameters"], &own_keys.concat()], &entry.key)?;
        Ok(match entry.key.as_str() {
            "copy" => Action::Copy {
                from: self.reference(node)?,
                to: self.reference(table.required("to")?)?,
            },
            "copy_counter" => Action::CopyCounter {
                from: self.whole(node)?,
                to: self.whole(table.required("to")?)?,
                offset: table.or_default("offset", Node::integer)?,
            },
            "set_counter" => {
                Action::SetCounter { of: self.whole(node)?, value: self.value(table)? }
            }
            "clear" => Action::Clear { resource: self.reference(node)?, value: self.value(table)? },
            "swap" => match node.items() {
                [first, second] => Action::Swap(self.whole(first)?, self.whole(second)?),
                _ => return Err(node.place.error(Fault::SwapNames)),
            },
            "pass" => Action::Nested(self.passes(node)?),
            "call" if self.calls.is_empty() => {
                Action::Nested(vec![self.call(node, table).at(&node.place)?])
            }
            // A limit that is passed deep inside is reported at the outermost call.
            "call" => Action::Nested(vec![self.call(node, table)?]),
            _ => Action::Dispatch(self.dispatch(entry, table)?),
        })
    }

    fn dispatch(&mut self, grid: &Entry, table: Table<'_>) -> Result<Dispatch> {
        let (grid, bind, code) = (self.grid(grid, table)?, self.bindings(table)?, code(table)?);
        let mut constants = constants(table)?;
        for Constant { value, .. } in &mut constants {
            *value = self.substitute(std::mem::take(value))?;
        }
        self.charge(self.arguments.iter().map(|argument| argument.value.weight()).sum())?;
        Ok(Dispatch { code, grid, bind, constants, arguments: self.arguments.clone() })
    }

    fn call(&mut self, called: &Node, table: Table<'_>) -> Result<Pass> {
        let (routines, wanted) = (self.routines, called.text()?);
        let Some(routine) = routines.iter().find(|routine| routine.key == wanted) else {
            let known = routines.iter().map(|routine| routine.key.as_str());
            return Err(called.place.error(Fault::unknown("routine", wanted, known)));
        };
        if let Some(start) = self.calls.iter().position(|&caller| caller == wanted) {
            let chain = self.calls[start..].iter().chain([&wanted]).map(|&it| it.into()).collect();
            return Err(called.place.error(Fault::CircularCall { chain }));
        }
        let parameters = parameters(routine)?;
        let arguments = table.named("with", |entry| {
            if parameters.iter().all(|parameter| parameter.text != entry.key) {
                let known = parameters.iter().map(|parameter| parameter.text.as_str());
                return Err(entry.place.error(Fault::unknown("parameter", &entry.key, known)));
            }
            // The name of a resource need not be an expression.
            let value = match entry.node.text() {
                Ok(text) if self.resources.contains(text) => {
                    self.substitute(Formula::name(text).at(&entry.node.place))?
                }
                _ => self.formula(&entry.node)?,
            };
            Ok(Argument { name: key(entry), value })
        })?;
        let is_missing = |wanted: &Name| arguments.iter().all(|it| it.name.text != wanted.text);
        if let Some(Name { text: parameter, .. }) = parameters.into_iter().find(is_missing) {
            let routine = wanted.into();
            return Err(called.place.error(Fault::MissingArgument { routine, parameter }));
        }
        self.enter(routine, arguments)
    }

    fn enter(&mut self, routine: &'a Entry, arguments: Vec<Argument>) -> Result<Pass> {
        let is_outermost = self.depth == 0;
        self.calls.push(&routine.key);
        self.called.insert(&routine.key);
        let outer_meanings = std::mem::replace(&mut self.meanings, arguments.clone());
        let outer_arguments = std::mem::replace(&mut self.arguments, arguments);
        let pass = self.charge(routine.node.weight()).and_then(|()| self.pass(body(routine)?));
        (self.meanings, self.arguments) = (outer_meanings, outer_arguments);
        self.calls.pop();
        if is_outermost { pass.at(&routine.place) } else { pass }
    }

    fn grid(&mut self, entry: &Entry, table: Table<'_>) -> Result<Grid> {
        Ok(match entry.key.as_str() {
            "dispatch" => Grid::Groups(self.formula(&entry.node)?),
            "threads" => Grid::Threads(self.formula(&entry.node)?),
            _ => Grid::Indirect {
                buffer: self.whole(&entry.node)?,
                offset: table.or_default("offset", Node::integer)?,
            },
        })
    }

    fn bindings(&mut self, table: Table<'_>) -> Result<Vec<(Name, Reference)>> {
        table.named("bind", |entry| Ok((key(entry), self.reference(&entry.node)?)))
    }

    fn value(&mut self, table: Table<'_>) -> Result<Formula> {
        Ok(table.optional("value", |node| self.formula(node))?.unwrap_or(Formula::integers([0])))
    }

    fn formula(&mut self, node: &Node) -> Result<Formula> {
        self.substitute(Formula::read(node)?)
    }

    fn substitute(&mut self, formula: Formula) -> Result<Formula> {
        if self.calls.is_empty() {
            return Ok(formula);
        }
        // Charged first, since the result may be far larger than either.
        self.charge(formula.weight_of_arguments(&self.meanings))?;
        formula.substitute(&self.meanings)
    }

    /// A resource or a sampler, or one mip of a texture.
    fn reference(&mut self, node: &Node) -> Result<Reference> {
        let name = name(node)?;
        let is_mip = name.text.contains(".mips[") && !self.resources.contains(name.text.as_str());
        let is_parameter = self.meanings.iter().any(|it| it.name.text == name.text);
        let formula = match (is_mip, is_parameter) {
            (false, false) => return Ok(Reference { name, mip: None }),
            (false, true) => self.substitute(Formula::name(&name.text).at(&name.place))?,
            (true, _) => self.formula(node)?,
        };
        formula.reference(&name.text)
    }

    fn whole(&mut self, node: &Node) -> Result<Name> {
        match self.reference(node)? {
            Reference { name, mip: None } => Ok(name),
            _ => Err(node.place.error(Fault::WholeResource)),
        }
    }

    fn charge(&mut self, terms: usize) -> Result<()> {
        self.called_terms = self.called_terms.saturating_add(terms);
        if self.called_terms > MAX_CALLED_TERMS {
            fail!(ManyTerms { limit: MAX_CALLED_TERMS });
        }
        Ok(())
    }
}

fn body(routine: &Entry) -> Result<Table<'_>> {
    routine.node.table(&[ACTION_KEYS, DISPATCH_KEYS, CONTROL_KEYS, PASS_KEYS, &["parameters"]])
}

fn parameters(routine: &Entry) -> Result<Vec<Name>> {
    let parameter = |node: &Node| {
        let is_word = |text: &str| {
            text.starts_with(|c: char| c.is_alphabetic() || c == '_')
                && text.chars().all(|c| c.is_alphanumeric() || c == '_')
        };
        match name(node)? {
            name if is_word(&name.text) => Ok(name),
            Name { text: name, place } => Err(place.error(Fault::ParameterName { name })),
        }
    };
    body(routine)?.or_default("parameters", |node| node.each(parameter))
}
