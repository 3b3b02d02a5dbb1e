//! Describes the literal translation, in which each register is a variable, for a debugger.

use groupshared_ir::{
    Composition, DebugInfo, Field, Handle, Meaning, Module, Part, Scope, SourceType, Space, Symbol,
    Type, Variable,
};
use rustc_hash::FxHashMap;

/// The name of the variable whose `Declare` comes before each instruction.
pub const MARKER: &str = "(step)";

pub fn describe(module: &mut Module) {
    let mut info = DebugInfo::default();
    let span = module.functions[module.entry].span;
    let scope = info.scopes.push(Scope { parent: None, span });
    let word = untyped(&mut info, Type::U32);
    let fields = (0..).zip(["x", "y", "z", "w"]);
    let fields = fields.map(|(first_part, name)| Field {
        name: name.into(),
        ty: word,
        first_part,
        bits: None,
    });
    let composition = Composition::Struct(fields.collect());
    let register = info.types.push(SourceType { name: "register".into(), composition });

    let mut variables: Vec<_> = module.variables.as_mut_slice().iter_mut().collect();
    // A step sees the symbols before it.
    variables.sort_by_cached_key(|it| (it.name == MARKER, it.name.len(), it.name.clone()));
    let mut symbols = FxHashMap::default();
    for variable in variables {
        let (name, ty, index, meaning) = match variable.name.split_once('.') {
            _ if variable.name == MARKER => (String::new(), word, 0, Meaning::Step),
            _ if variable.name.starts_with('(') => continue,
            Some((name, component)) if name.starts_with('r') => {
                (name.into(), register, "xyzw".find(component).unwrap_or(0), Meaning::Variable)
            }
            _ => {
                (variable.name.replace("[]", ""), array(&mut info, variable), 0, Meaning::Variable)
            }
        };
        let scope = (variable.space == Space::Local).then_some(scope);
        let symbol = *symbols
            .entry(name.clone())
            .or_insert_with(|| info.symbols.push(Symbol { name, ty, scope, span, meaning }));
        variable.part = Some(Part { symbol, index: index as u32 });
    }
    module.debug = info.into();
}

fn untyped(info: &mut DebugInfo, ty: Type) -> Handle<SourceType> {
    info.types
        .push(SourceType { name: SourceType::UNTYPED.into(), composition: Composition::Whole(ty) })
}

fn array(info: &mut DebugInfo, variable: &Variable) -> Handle<SourceType> {
    let element = untyped(info, variable.ty);
    variable.dimensions.iter().rfold(element, |element, &length| {
        let name = format!("{}[{length}]", SourceType::UNTYPED);
        info.types.push(SourceType { name, composition: Composition::Array { element, length } })
    })
}
