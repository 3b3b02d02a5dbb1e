//! Lists of numbers, some of which may be expressions.

use groupshared::Number;

use super::node::{Node, Value};
use super::words::choose;
use super::{Name, Reference};
use crate::error::{Context, fail};
use crate::{Error, Fault, Place, Result};

/// This bounds the depth of the tree, and so of the recursion over it.
const MAX_EXPRESSION_BYTES: usize = 500;

/// Gives the value of a name.
pub type Lookup<'a> = &'a dyn Fn(&str) -> Result<Vec<Number>>;

#[derive(Clone, Debug, Default)]
pub struct Formula {
    terms: Vec<Expression>,
    pub place: Place,
}

#[derive(Clone, Debug)]
enum Expression {
    Number(Number),
    Name(String),
    /// A function of one argument ignores its second.
    Apply(fn(f64, f64) -> f64, Vec<Expression>),
    /// `TEXTURE.mips[LEVEL]REST`, where the level is no plain number.
    Mip {
        texture: String,
        level: Box<Expression>,
        rest: String,
    },
    /// An argument that has several terms.
    List(Vec<Expression>),
    /// `.x` to `.w` of an argument, with the parameter's name.
    Component(Box<Expression>, String, char),
}

/// What a call gives for a parameter of a routine.
#[derive(Clone, Debug)]
pub struct Argument {
    pub name: Name,
    pub value: Formula,
}

impl Formula {
    pub fn numbers(numbers: impl IntoIterator<Item = Number>) -> Self {
        Self { terms: numbers.into_iter().map(Expression::Number).collect(), ..Self::default() }
    }

    pub fn integers<T: Into<i128>>(values: impl IntoIterator<Item = T>) -> Self {
        Self::numbers(values.into_iter().map(|value| Number::Integer(value.into())))
    }

    pub fn name(name: &str) -> Self {
        Self { terms: vec![Expression::Name(name.into())], ..Self::default() }
    }

    pub fn at(self, place: &Place) -> Self {
        Self { place: place.clone(), ..self }
    }

    pub fn read(node: &Node) -> Result<Self> {
        let term = |leaf: &Node| match (leaf.number(), &leaf.value) {
            (Err(_), Value::Text(text)) => Parser::parse(text).at(&leaf.place),
            (number, _) => number.map(Expression::Number),
        };
        let terms = node.leaves().into_iter().map(term).collect::<Result<_>>()?;
        Ok(Self { terms, place: node.place.clone() })
    }

    /// The [`Lookup`] for where only numbers may stand.
    pub fn no_names(name: &str) -> Result<Vec<Number>> {
        fail!(NotANumber { word: name.into() })
    }

    /// The names that it looks up.
    pub fn names(&self) -> Vec<&str> {
        self.parts().into_iter().filter_map(Expression::name).collect()
    }

    fn parts(&self) -> Vec<&Expression> {
        let (mut parts, mut pending) = (Vec::new(), self.terms.iter().collect::<Vec<_>>());
        while let Some(expression) = pending.pop() {
            parts.push(expression);
            pending.extend(expression.operands());
        }
        parts
    }

    /// About the memory that it takes, in terms.
    pub fn weight(&self) -> usize {
        self.parts().iter().map(|part| 1 + part.name().map_or(0, |name| name.len() / 32)).sum()
    }

    /// What [`Self::substitute`] would add to its weight.
    pub fn weight_of_arguments(&self, arguments: &[Argument]) -> usize {
        let used = self.names().into_iter().filter_map(|name| argument_in(name, arguments));
        used.map(|(argument, _)| argument.value.weight()).sum()
    }

    /// Puts arguments in the place of parameters.
    pub fn substitute(&self, arguments: &[Argument]) -> Result<Self> {
        if let [Expression::Name(name)] = &self.terms[..]
            && let Some((argument, "")) = argument_in(name, arguments)
            && argument.value.place.is_in_job()
        {
            // A mistake in it is the caller's.
            return Ok(argument.value.clone());
        }
        let term = |term: &Expression| match term.substitute(arguments)? {
            deep if deep.depth() > MAX_EXPRESSION_BYTES => {
                fail!(DeepExpression { limit: MAX_EXPRESSION_BYTES })
            }
            term => Ok(term),
        };
        let terms = self.terms.iter().map(term).collect::<Result<_>>().at(&self.place)?;
        Ok(Self { terms, place: self.place.clone() })
    }

    /// The resource or the mip that it names, for the use of `user`.
    pub fn reference(&self, user: &str) -> Result<Reference> {
        let (text, level) = match &self.terms[..] {
            [Expression::Name(name)] => match split_mip(name) {
                Some((texture, level, "")) => (texture, Some(Expression::Number(level.into()))),
                _ => (name.as_str(), None),
            },
            [Expression::Mip { texture, level, rest }] if rest.is_empty() => {
                (texture.as_str(), Some((**level).clone()))
            }
            _ => return Err(self.place.error(Fault::NotAResource { name: user.into() })),
        };
        let mip = level.map(|level| Self { terms: vec![level], place: self.place.clone() });
        Ok(Reference { name: Name { text: text.into(), place: self.place.clone() }, mip })
    }

    /// Whether a condition holds.
    pub fn holds(&self, lookup: Lookup<'_>) -> Result<bool> {
        match self.evaluate(lookup)?[..] {
            [number] => Ok(number.to_f64() != 0.0),
            ref many => Err(self.place.error(Fault::NotOneNumber { found: many.len() })),
        }
    }

    pub fn evaluate(&self, lookup: Lookup<'_>) -> Result<Vec<Number>> {
        let mut numbers = Vec::new();
        for term in &self.terms {
            numbers.extend(term.evaluate(lookup).at(&self.place)?);
        }
        Ok(numbers)
    }

    /// Sizes or counts, rounded up.
    pub fn counts(&self, lookup: Lookup<'_>) -> Result<Vec<u64>> {
        let count = |number: Number| match number.to_f64() {
            // `10 * 1.1` is a hair above 11.
            value if (0.0..1e18).contains(&value) => Ok((value * (1.0 - 1e-14)).ceil() as u64),
            _ => Err(self.place.error(Fault::NotACount { number })),
        };
        self.evaluate(lookup)?.into_iter().map(count).collect()
    }

    pub fn count(&self, lookup: Lookup<'_>) -> Result<u32> {
        match self.counts(lookup)?[..] {
            [count] => count.try_into().map_err(|_| self.place.error(Fault::LargeCount { count })),
            ref many => Err(self.place.error(Fault::NotOneNumber { found: many.len() })),
        }
    }
}

/// The parts of `TEXTURE.mips[NUMBER]REST`.
pub fn split_mip(name: &str) -> Option<(&str, u32, &str)> {
    let (texture, rest) = name.split_once(MIPS)?;
    let (level, rest) = rest.split_once(']')?;
    Some((texture, level.parse().ok()?, rest))
}

const MIPS: &str = ".mips[";

/// The argument that a name such as `Source.width` starts with, and the rest of the name.
fn argument_in<'a>(name: &'a str, arguments: &'a [Argument]) -> Option<(&'a Argument, &'a str)> {
    let (head, rest) = name.split_at(name.find(['.', '[']).unwrap_or(name.len()));
    Some((arguments.iter().rfind(|argument| argument.name.text == head)?, rest))
}

impl Expression {
    fn name(&self) -> Option<&str> {
        match self {
            Self::Name(name) | Self::Mip { texture: name, .. } => Some(name),
            _ => None,
        }
    }

    fn operands(&self) -> &[Self] {
        match self {
            Self::Number(_) | Self::Name(_) => &[],
            Self::Apply(_, operands) | Self::List(operands) => operands,
            Self::Mip { level: one, .. } | Self::Component(one, ..) => std::slice::from_ref(one),
        }
    }

    fn depth(&self) -> usize {
        1 + self.operands().iter().map(Self::depth).max().unwrap_or(0)
    }

    fn substitute(&self, arguments: &[Argument]) -> Result<Self> {
        let all =
            |terms: &[Self]| terms.iter().map(|it| it.substitute(arguments)).collect::<Result<_>>();
        Ok(match self {
            Self::Name(name) => Self::of_name(name, arguments)?,
            Self::Apply(function, operands) => Self::Apply(*function, all(operands)?),
            Self::Mip { texture, level, rest } => match Self::of_name(texture, arguments)? {
                Self::Name(texture) if !texture.contains(MIPS) => {
                    let level = Box::new(level.substitute(arguments)?);
                    Self::Mip { texture, level, rest: rest.clone() }
                }
                _ => fail!(WholeResource),
            },
            // Lists and components come from arguments alone, and those are not substituted again.
            Self::Number(_) | Self::List(_) | Self::Component(..) => self.clone(),
        })
    }

    fn of_name(name: &str, arguments: &[Argument]) -> Result<Self> {
        let Some((Argument { name: parameter, value }, more)) = argument_in(name, arguments) else {
            return Ok(Self::Name(name.into()));
        };
        let whole = || Self::List(value.terms.clone());
        Ok(match (&value.terms[..], more) {
            ([only], "") => only.clone(),
            (_, "") => whole(),
            ([Self::Name(name)], _) => Self::Name(format!("{name}{more}")),
            ([Self::Mip { texture, level, rest }], _) => Self::Mip {
                texture: texture.clone(),
                level: level.clone(),
                rest: format!("{rest}{more}"),
            },
            (_, ".x" | ".y" | ".z" | ".w") => {
                Self::Component(whole().into(), parameter.text.clone(), more.as_bytes()[1].into())
            }
            _ => {
                return Err(value
                    .place
                    .error(Fault::NotAResource { name: parameter.text.clone() }));
            }
        })
    }

    fn evaluate(&self, lookup: Lookup<'_>) -> Result<Vec<Number>> {
        match self {
            Self::Number(number) => Ok(vec![*number]),
            Self::Name(name) => lookup(name),
            Self::List(terms) => Ok(terms
                .iter()
                .map(|term| term.evaluate(lookup))
                .collect::<Result<Vec<_>>>()?
                .concat()),
            Self::Component(vector, name, letter) => {
                let numbers = vector.evaluate(lookup)?;
                match "xyzw".find(*letter).and_then(|index| numbers.get(index)) {
                    Some(&number) => Ok(vec![number]),
                    None => fail!(NoComponent { vector: name.clone(), letter: letter.to_string() }),
                }
            }
            Self::Mip { texture, level, rest } => {
                let level = Formula::numbers(level.evaluate(lookup)?).count(lookup)?;
                lookup(&format!("{texture}{MIPS}{level}]{rest}"))
            }
            Self::Apply(function, arguments) => {
                let left = arguments[0].evaluate(lookup)?;
                let right = match arguments.get(1) {
                    Some(argument) => argument.evaluate(lookup)?,
                    None => vec![Number::Integer(0)],
                };
                let length = match (left.len(), right.len()) {
                    (1, length) | (length, 1) => length,
                    (a, b) if a == b => a,
                    (left, right) => fail!(VectorLengths { left, right }),
                };
                let at = |numbers: &[Number], i: usize| numbers[i % numbers.len()].to_f64();
                Ok((0..length)
                    .map(|i| Number::Float(function(at(&left, i), at(&right, i))))
                    .collect())
            }
        }
    }
}

type Function = fn(f64, f64) -> f64;

const FUNCTIONS: &[(&str, (usize, Function))] = &[
    ("abs", (1, |x, _| x.abs())),
    ("ceil", (1, |x, _| x.ceil())),
    ("floor", (1, |x, _| x.floor())),
    ("log2", (1, |x, _| x.log2())),
    ("sqrt", (1, |x, _| x.sqrt())),
    ("min", (2, f64::min)),
    ("max", (2, f64::max)),
    ("pow", (2, f64::powf)),
];

/// Loosest first.
const OPERATORS: &[&[(&str, Function)]] = &[
    &[("||", |a, b| (a != 0.0 || b != 0.0).into())],
    &[("&&", |a, b| (a != 0.0 && b != 0.0).into())],
    &[("==", |a, b| (a == b).into()), ("!=", |a, b| (a != b).into())],
    &[
        ("<=", |a, b| (a <= b).into()),
        (">=", |a, b| (a >= b).into()),
        ("<", |a, b| (a < b).into()),
        (">", |a, b| (a > b).into()),
    ],
    &[("+", |a, b| a + b), ("-", |a, b| a - b)],
    &[("*", |a, b| a * b), ("/", |a, b| a / b), ("%", |a, b| a % b)],
];

struct Parser<'a> {
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn parse(text: &'a str) -> Result<Expression> {
        if text.len() > MAX_EXPRESSION_BYTES {
            fail!(LongExpression { limit: MAX_EXPRESSION_BYTES });
        }
        let mut parser = Self { rest: text.trim_start() };
        let expression = parser.binary(0)?;
        if parser.rest.is_empty() { Ok(expression) } else { Err(parser.expected("an operator")) }
    }

    /// Reads operators of this level and tighter ones.
    fn binary(&mut self, loosest: usize) -> Result<Expression> {
        let mut left = self.operand()?;
        let levels = || OPERATORS.iter().enumerate().skip(loosest);
        let operators = || levels().flat_map(|(level, all)| all.iter().map(move |it| (level, it)));
        while let Some((level, (_, function))) = operators().find(|(_, (sign, _))| self.eat(sign)) {
            left = Expression::Apply(*function, vec![left, self.binary(level + 1)?]);
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Expression> {
        if self.eat("-") {
            return Ok(Expression::Apply(|x, _| -x, vec![self.operand()?]));
        }
        if self.eat("!") {
            return Ok(Expression::Apply(|x, _| (x == 0.0).into(), vec![self.operand()?]));
        }
        if self.eat("(") {
            return Ok(self.arguments(1)?.remove(0));
        }
        let is_number = self.rest.starts_with(|c: char| c.is_ascii_digit() || c == '.');
        let word = self.word(is_number);
        if let Some((texture, _)) = word.split_once(MIPS).filter(|_| split_mip(word).is_none()) {
            return self.mip(texture);
        }
        if word.is_empty() {
            return Err(self.expected("a number or a name"));
        }
        self.eat(word);
        if is_number {
            let number = word.parse().map_err(|_| Fault::NotANumber { word: word.into() });
            Ok(Expression::Number(number?))
        } else if self.eat("(") {
            let (count, function) = choose("function", word, FUNCTIONS)?;
            Ok(Expression::Apply(function, self.arguments(count)?))
        } else {
            Ok(Expression::Name(word.into()))
        }
    }

    /// The name or number that comes next. It ends before a `]` that it did not open.
    fn word(&self, is_number: bool) -> &'a str {
        let (mut previous, mut open) = (' ', 0);
        let length = self.rest.find(|c: char| {
            let is_exponent_sign = is_number && "eE".contains(previous) && "+-".contains(c);
            previous = c;
            open += i32::from(c == '[') - i32::from(c == ']');
            open < 0 || !(c.is_alphanumeric() || "_.[]".contains(c) || is_exponent_sign)
        });
        &self.rest[..length.unwrap_or(self.rest.len())]
    }

    fn mip(&mut self, texture: &str) -> Result<Expression> {
        self.rest = self.rest[texture.len() + MIPS.len()..].trim_start();
        let level = Box::new(self.binary(0)?);
        if !self.eat("]") {
            return Err(self.expected("`]`"));
        }
        let rest = if self.rest.starts_with('.') { self.word(false) } else { "" };
        self.eat(rest);
        Ok(Expression::Mip { texture: texture.into(), level, rest: rest.into() })
    }

    /// Reads up to and including the closing parenthesis.
    fn arguments(&mut self, count: usize) -> Result<Vec<Expression>> {
        let argument = |index| {
            let (expression, end) = (self.binary(0)?, if index == count { ")" } else { "," });
            if self.eat(end) {
                Ok(expression)
            } else {
                Err(self.expected(if index == count { "`)`" } else { "`,`" }))
            }
        };
        (1..=count).map(argument).collect()
    }

    fn eat(&mut self, sign: &str) -> bool {
        self.rest.strip_prefix(sign).map(|rest| self.rest = rest.trim_start()).is_some()
    }

    fn expected(&self, wanted: &'static str) -> Error {
        Fault::ExpressionSyntax { wanted, rest: self.rest.into() }.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(text: &str) -> Result<Vec<f64>, String> {
        let lookup = |_: &str| Ok(vec![Number::Integer(640), Number::Integer(480)]);
        let numbers = Parser::parse(text).and_then(|expression| expression.evaluate(&lookup));
        Ok(numbers.map_err(|error| error.to_string())?.into_iter().map(Number::to_f64).collect())
    }

    #[test]
    fn evaluates_with_the_usual_precedence() {
        assert_eq!(value(" 1 + 2 * 3 - 4 - 1 "), Ok(vec![2.0]));
        assert_eq!(value("-(1 + 2) % 2 * 2.5e-1"), Ok(vec![-0.25]));
        assert_eq!(value("max(ceil(Photo.size / 100), pow(2, log2(4)) + 2)"), Ok(vec![7.0, 6.0]));
    }

    #[test]
    fn comparisons_bind_as_in_c() {
        assert_eq!(value("1 + 1 == 2 && 3 >= 4 || 2 < 1"), Ok(vec![0.0]));
        assert_eq!(value("1 || 0 && 0"), Ok(vec![1.0]));
        assert_eq!(value("2 <= 2 != !1"), Ok(vec![1.0]));
        assert_eq!(value("Photo > 500"), Ok(vec![1.0, 0.0]));
    }

    #[test]
    fn names_what_is_wrong() {
        for (text, message) in [
            ("1 +", "expected a number or a name at the end"),
            ("(1", "expected `)`"),
            ("min(1)", "expected `,` before `)`"),
            ("a = 1", "a comparison is `==`"),
            ("a.mips[b", "expected `]`"),
            ("1 2", "expected an operator before `2`"),
            ("ciel(1)", "did you mean `ceil`?"),
            ("64x64", "write a size as a list"),
        ] {
            assert!(value(text).unwrap_err().contains(message), "{text}: {:?}", value(text));
        }
    }
}
