use crate::*;

fn block<const N: usize>(kinds: [StatementKind; N]) -> Block {
    kinds.map(|kind| Statement { kind, span: Span::default() }).into()
}

const FLAG: Value = Value::new(0);
const NUMBER: Value = Value::new(1);

/// A module with the two values above, and one variable of type `uint`.
fn module(body: Block) -> Module {
    let values = [Type::BOOL, Type::U32].map(|ty| Definition {
        ty,
        expression: Expression::Constant([1, 0, 0, 0]),
        precise: false,
    });
    let values = values.into_iter().collect();
    let function = Function { name: "main".into(), values, body, ..Function::default() };
    let (dimensions, space, span) = (vec![], Space::Local, Span::default());
    let variable =
        Variable { name: "x".into(), ty: Type::U32, dimensions, space, span, part: None };
    Module {
        name: "main".into(),
        group_size: [1; 3],
        wave_size: None,
        has_square_quads: false,
        entry: Handle::new(0),
        functions: [function].into_iter().collect(),
        variables: [variable].into_iter().collect(),
        resources: Arena::default(),
        resource_arrays: Arena::default(),
        unused_resources: Vec::new(),
        messages: Vec::new(),
        sources: Default::default(),
        debug: Default::default(),
    }
}

fn store(value: Value) -> StatementKind {
    let place = Place { variable: Handle::new(0), indices: vec![], component: None };
    StatementKind::Store { place, value }
}

fn when(accept: Block) -> StatementKind {
    StatementKind::If { condition: FLAG, accept, reject: vec![] }
}

fn looped(body: Block, continuing: Block) -> StatementKind {
    StatementKind::Loop { body, continuing, hint: LoopHint::None }
}

#[test]
fn a_do_loop_is_valid_and_prints() {
    use StatementKind::*;
    let body = block([Let(NUMBER), store(NUMBER)]);
    let module = module(block([looped(body, block([Let(FLAG), when(block([Break]))]))]));
    let module = ValidModule::new(module).unwrap();
    let expected = "\
kernel main [1, 1, 1]
local x#0: uint

fn main#0() {
  loop {
    %1: uint = 1
    x#0 = %1
  } continuing {
    %0: bool = true
    if %0 {
      break
    }
  }
}
";
    assert_eq!(module.to_string(), expected);
}

#[test]
fn broken_rules_are_named() {
    use StatementKind::*;
    let call = Call { function: Handle::new(0), arguments: vec![], results: vec![] };
    let cases = [
        (block([Let(FLAG)]), "no statement defines %1"),
        (block([Let(FLAG), Let(FLAG)]), "%0 is defined twice"),
        (block([Let(FLAG), store(FLAG)]), "%0 is bool, where uint is needed"),
        (block([Let(FLAG), when(block([Let(NUMBER)])), store(NUMBER)]), "outside its scope"),
        (block([looped(block([Let(NUMBER)]), block([store(NUMBER)]))]), "outside its scope"),
        (block([looped(vec![], block([Break]))]), "no break here"),
        (block([looped(vec![], block([Return(vec![])]))]), "no return here"),
        (block([Return(vec![]), Let(FLAG)]), "follows a jump"),
        (block([Let(FLAG), Let(NUMBER), call]), "cycle"),
    ];
    for (body, reason) in cases {
        let error = ValidModule::new(module(body)).unwrap_err();
        assert!(error.reason.contains(reason), "{error}");
    }
}

#[test]
fn resources_come_from_bindings_and_go_to_accesses() {
    const RESOURCE: Value = Value::new(2);
    let [raw, sampler] = [0, 1].map(Handle::new);
    let reason = |resource, elements, used| {
        let mut module =
            module(block([FLAG, NUMBER, RESOURCE, Value::new(3)].map(StatementKind::Let)));
        let kinds = [
            (ResourceKind::Raw, RegisterClass::ShaderResource),
            (ResourceKind::Sampler { comparison: false }, RegisterClass::Sampler),
        ];
        for (kind, class) in kinds {
            let (register, span) = (Register { class, space: 0, index: 0 }, Span::default());
            let name = class.letter().into();
            module.resources.push(Resource {
                name,
                register,
                kind,
                coherent: false,
                table: None,
                span,
            });
        }
        module.resource_arrays.push(ResourceArray { name: String::new(), elements });
        for (ty, expression) in [(Type::RESOURCE, resource), (Type::U32, used)] {
            module.functions[module.entry].values.push(Definition {
                ty,
                expression,
                precise: false,
            });
        }
        ValidModule::new(module).err().map(|error| error.reason)
    };
    let element = || Expression::Element { array: Handle::new(0), index: NUMBER };
    let length = || Expression::BufferLength(RESOURCE);
    assert_eq!(reason(element(), vec![raw, raw], length()), None);
    for (resource, elements, used, expected) in [
        (element(), vec![raw, sampler], length(), "`s` is unlike `t`"),
        (element(), vec![], length(), "it is empty"),
        (Expression::Binding(sampler), vec![raw], length(), "has no length"),
        (Expression::Binding(Handle::new(2)), vec![raw], length(), "no such resource"),
        (Expression::Constant([1, 0, 0, 0]), vec![raw], length(), "only a binding or an element"),
        (element(), vec![raw], Expression::Bitcast(RESOURCE), "only an access can take"),
        (element(), vec![raw], Expression::BufferLength(NUMBER), "is not a resource"),
    ] {
        let reason = reason(resource, elements, used).unwrap();
        assert!(reason.contains(expected), "{reason}");
    }
}
