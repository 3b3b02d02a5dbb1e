//! The value of an expression about a stopped thread.
//!
//! Variables and their parts are looked up here. If there is more to the expression, each is replaced
//! by its value, and the compiler and the interpreter do the rest, with all of HLSL's rules.

use groupshared_backend::Interrupt;
use groupshared_check::{self as check, Probe};
use groupshared_hlsl as hlsl;
use groupshared_ir::{ResourceKind, Scalar, Type, ValidModule};

use super::numbers::Numbers;
use super::variables::{BASE, Contents, Named, Node, Viewpoint};
use super::{Debugger, Scope, Symbols, Variable};
use crate::{Error, Result, closest_name};

const LONGEST: usize = 1000;

impl<'a> Debugger<'a> {
    /// An HLSL expression, as a thread would have it in one of its frames.
    ///
    /// It may use variables, constants and elements of resources, with any operator or intrinsic that
    /// has no effect. It cannot call the shader's functions, sample, or use the macros of its files.
    pub fn evaluate(&self, thread: [u32; 3], frame: usize, expression: &str) -> Result<Variable> {
        let value = self.reader(thread, frame)?.whole(expression).map_err(Fault::into_error)?;
        Ok(Named { name: expression.into(), ..value }.shown(&self.contents))
    }

    /// Whether a condition is true where a thread is. It is false if it names a variable that is not
    /// declared yet, as the first visit to the line of a `for` does.
    pub fn holds(&self, thread: [u32; 3], condition: &str) -> Result<bool> {
        match self.reader(thread, 0)?.whole(condition).map(|value| value.node) {
            Ok(Node::Numbers(Numbers { row, scalars, .. })) if scalars.len() == 1 => {
                let sign = u64::from(row.scalar.is_float()) << (8 * row.scalar.size() - 1);
                Ok(scalars[0].is_some_and(|bits| bits & !sign != 0))
            }
            Ok(_) => {
                Err(Error::Invalid("a condition must be a scalar; `all` and `any` make one".into()))
            }
            Err(Fault::OutOfScope(_)) => Ok(false),
            Err(fault) => Err(fault.into_error()),
        }
    }

    fn reader(&self, thread: [u32; 3], frame: usize) -> Result<Reader<'_, 'a>> {
        let viewpoint = self.viewpoint(thread, frame)?;
        Ok(Reader { contents: &self.contents, language: self.language, viewpoint })
    }
}

enum Fault {
    OutOfScope(String),
    Other(String),
}

impl Fault {
    fn into_error(self) -> Error {
        Error::Invalid(match self {
            Self::OutOfScope(name) => format!("`{name}` is not in scope here"),
            Self::Other(message) => message,
        })
    }
}

type Read<T> = Result<T, Fault>;

struct Reader<'r, 'a> {
    contents: &'r Contents<'a>,
    language: &'r hlsl::Options,
    viewpoint: Viewpoint,
}

impl Reader<'_, '_> {
    fn whole(&self, text: &str) -> Read<Named> {
        // So that it cannot be more than an expression in the code that is made of it.
        let is_foreign = |c: char| c.is_control() && c != '\t' || "#;{}\"'\\".contains(c);
        if text.len() > LONGEST
            || text.contains(is_foreign)
            || text.contains("//")
            || text.contains("/*")
        {
            return Err(Fault::Other(format!(
                "expected one expression of at most {LONGEST} bytes"
            )));
        }
        self.expression(text.trim())
    }

    fn expression(&self, text: &str) -> Read<Named> {
        let (mut code, mut rest) = (String::new(), text);
        while let Some(first) = rest.chars().next() {
            let (word, after) = split_word(rest);
            let is_name =
                !word.is_empty() && !first.is_ascii_digit() && !code.trim_end().ends_with('.');
            let found = if is_name { self.path(word, after)? } else { None };
            match found {
                Some((value, "")) if code.is_empty() => return Ok(value),
                Some((Named { node: Node::Numbers(numbers), .. }, after)) => {
                    (code, rest) = (code + &numbers.to_hlsl(), after);
                }
                Some((Named { type_name, .. }, after)) => {
                    let path = &rest[..rest.len() - after.len()];
                    return Err(Fault::Other(format!(
                        "`{path}` is a `{type_name}`; name a number in it"
                    )));
                }
                None => {
                    let (kept, after) = rest.split_at(word.len().max(first.len_utf8()));
                    (code, rest) = (code + kept, after);
                }
            }
        }
        // The commonest index needs no compiler.
        match code.parse::<u16>().ok().filter(|it| it.to_string() == code) {
            Some(it) => Ok(Named::numbers("", Numbers::vector(Type::I32, [it.into(), 0, 0, 0]))),
            None => self.compute(&code),
        }
    }

    /// Follows members and indices from a name as far as they lead to parts, and gives the rest of the text.
    fn path<'t>(&self, name: &str, mut rest: &'t str) -> Read<Option<(Named, &'t str)>> {
        if rest.trim_start().starts_with('(') {
            return Ok(None);
        }
        let Some(mut value) = self.lookup(name, &mut rest)? else { return Ok(None) };
        loop {
            let is_numbers = matches!(value.node, Node::Numbers(_));
            let (next, after) = match (
                rest.trim_start().strip_prefix('.').map(split_word),
                enclosed(rest, '[', ']'),
            ) {
                (Some(("Load", after)), _) if !is_numbers => {
                    let (index, after) = enclosed(after, '(', ')').unwrap_or(("", after));
                    (self.load(&value, index, true)?, after)
                }
                (Some((member, after)), _) => match self.member(&value.node, member) {
                    Some(member) => (member, after),
                    None if is_numbers => return Ok(Some((value, rest))),
                    None => {
                        return Err(Fault::Other(format!(
                            "`{}` has no member `{member}`",
                            value.type_name
                        )));
                    }
                },
                (_, Some((index, after))) => (self.load(&value, index, false)?, after),
                (None, None) => return Ok(Some((value, rest))),
            };
            (value, rest) = (next, after);
        }
    }

    /// A resource in an array or a struct has the whole path for its name, so that takes from `rest`.
    fn lookup(&self, name: &str, rest: &mut &str) -> Read<Option<Named>> {
        use Scope::*;
        let mut known = Vec::new();
        for scope in [Locals, Statics, Groupshared, Constants, Resources, Thread] {
            for value in self.contents.scope(scope, self.viewpoint) {
                let path = value
                    .name
                    .strip_prefix(name)
                    .filter(|it| it.is_empty() || it.starts_with(['.', '[']));
                if let Some(after) = path.and_then(|path| rest.strip_prefix(path)) {
                    *rest = after;
                    return Ok(Some(value));
                }
                if let Some(member) =
                    self.member(&value.node, name).filter(|_| value.name == "this")
                {
                    return Ok(Some(member));
                }
                known.push(value.name);
            }
        }
        if self.contents.symbols.all().any(|(_, symbol)| symbol.name == name) {
            return Err(Fault::OutOfScope(name.into()));
        }
        // A word by itself may still be `true`, a type or a macro.
        match closest_name(name, known.iter().map(String::as_str)) {
            Some(near)
                if self.compute(name).is_err() && self.compute(&format!("({name})0")).is_err() =>
            {
                Err(Fault::Other(format!("there is no `{name}` here; did you mean `{near}`?")))
            }
            _ => Ok(None),
        }
    }

    fn member(&self, node: &Node, name: &str) -> Option<Named> {
        let is_indexed = self.contents.part_count(node).1;
        let parts = || (0..).map_while(|at| self.contents.part(node, at).filter(|_| !is_indexed));
        let inherited = || self.member(&parts().find(|part| part.name == BASE)?.node, name);
        parts().find(|part| part.name == name).or_else(inherited)
    }

    /// What `[]` gives or, with a byte for a raw buffer and a mip for a texture, `Load`.
    fn load(&self, whole: &Named, index: &str, is_load: bool) -> Read<Named> {
        let text = if index.contains(',') && !index.contains('(') {
            &format!("uint{}({index})", index.split(',').count())
        } else {
            index.trim()
        };
        let index = match self.expression(text)?.node {
            Node::Numbers(it) if it.row.scalar.size() == 4 && it.row.scalar != Scalar::F32 => it,
            _ => return Err(Fault::Other(format!("`{text}` is not an `int` or a `uint`"))),
        };
        let axes: Vec<_> = index.scalars.iter().map(|bits| bits.unwrap_or(0) as u32).collect();
        let resources = &self.contents.symbols.module.resources;
        let element = match (&whole.node, &axes[..]) {
            (&Node::Resource { resource, .. }, _)
                if matches!(resources[resource].kind, ResourceKind::Texels { .. }) =>
            {
                let count = self.contents.extent(resource).len();
                let (coordinate, mip) = match axes.split_at_checked(count) {
                    Some((coordinate, [])) => (coordinate, 0),
                    Some((coordinate, &[mip])) if is_load => (coordinate, mip),
                    _ => {
                        return Err(Fault::Other(format!(
                            "a `{}` takes {count} coordinates",
                            whole.type_name
                        )));
                    }
                };
                self.contents
                    .texel(resource, coordinate, mip)
                    .map(|texel| Named::numbers("", texel))
            }
            (&Node::Resource { resource, .. }, &[byte])
                if resources[resource].kind == ResourceKind::Raw =>
            {
                self.contents.part(&whole.node, (byte / 4).into())
            }
            (Node::Numbers(_), &[position]) => self.contents.part(&whole.node, position.into()),
            (node, &[position]) if self.contents.part_count(node).1 => {
                self.contents.part(node, position.into())
            }
            _ => {
                return Err(Fault::Other(format!(
                    "a `{}` cannot be indexed by `{text}`",
                    whole.type_name
                )));
            }
        };
        element.ok_or_else(|| Fault::Other(format!("the index {index} is out of range")))
    }

    /// An expression that names no variables.
    fn compute(&self, code: &str) -> Read<Named> {
        let text = format!(
            "template <typename T> void show(T {RESULT}) {{}}
            [numthreads(1, 1, 1)] void main() {{ show(({code})); }}"
        );
        let compile = || {
            let language = hlsl::Options { profile: None, ..self.language.clone() };
            let unit = hlsl::Unit::parse(&hlsl::Source::from_text("expression", &text), &language)?;
            unit.compile_for_debugging(None)
        };
        let compiled =
            groupshared_ir::on_deep_stack(compile).map_err(|it| Fault::Other(it.to_string()))?;
        let module = compiled.map_err(|failure| {
            let first = failure.diagnostics.into_iter().find(|it| it.is_error());
            Fault::Other(first.map(|error| error.message).unwrap_or_default())
        })?;
        let result = run(&module).map_err(|error| Fault::Other(error.to_string()))?;
        result.ok_or_else(|| {
            Fault::Other("the expression is not a number, a vector or a matrix".into())
        })
    }
}

const RESULT: &str = "groupshared_result";

fn run(module: &ValidModule) -> groupshared_backend::Result<Option<Named>> {
    if !module.resources.is_empty() {
        return Ok(None);
    }
    let program = &check::Program::for_stepping(module.clone(), &Default::default())?;
    let (symbols, interrupt) = (&Symbols::of(module), &Interrupt::of_this_thread());
    let probe = Probe::without_resources(interrupt);
    probe.step_through([(program, 0); 2], [0; 3], Some(Vec::new()), |mut stepper| {
        while stepper.step()?.is_some() {}
        let result = symbols.all().find(|(_, symbol)| symbol.name == RESULT);
        let result = result.map(|(symbol, _)| Contents { symbols, stepper }.symbol(symbol, 0));
        Ok(result.filter(|it| matches!(it.node, Node::Numbers(_))))
    })?
}

fn split_word(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len()))
}

/// What stands between a bracket at the start of a text and its partner, and what follows that.
fn enclosed(text: &str, open: char, close: char) -> Option<(&str, &str)> {
    let (inside, mut depth) = (text.trim_start().strip_prefix(open)?, 1);
    let end = inside.find(|c| {
        depth += i32::from(c == open) - i32::from(c == close);
        depth == 0
    })?;
    Some((&inside[..end], &inside[end + 1..]))
}
