use super::{assert_messages, messages, parse_text};
use crate::syntax::Names;
use crate::syntax::ast::*;

/// An expression with all its structure made plain.
fn show(expr: &Expr, names: &Names) -> String {
    let node = |head: &str, parts: &[&Expr]| {
        let parts: String = parts.iter().map(|part| format!(" {}", show(part, names))).collect();
        format!("({head}{parts})")
    };
    let path = |path: &Path| {
        let arguments = path.last.arguments.as_ref().map(|list| format!("<{}>", list.len()));
        format!("{}{}", &names[path.last.name.symbol], arguments.unwrap_or_default())
    };
    match &expr.kind {
        ExprKind::Name(name) => names[*name].to_owned(),
        ExprKind::Path(name) => path(name),
        ExprKind::Integer(integer) => integer.value.to_string(),
        ExprKind::Float(value, suffix) => format!("{value}:{suffix:?}"),
        ExprKind::Unary(op, operand) => node(&format!("{op:?}"), &[operand]),
        ExprKind::Binary(op, left, right) => node(op.spelling(), &[left, right]),
        ExprKind::Assign(_, left, right) => node("=", &[left, right]),
        ExprKind::Comma(left, right) => node(",", &[left, right]),
        ExprKind::Conditional { condition, accept, reject } => {
            node("?", &[condition, accept, reject])
        }
        ExprKind::Cast(_, operand) => node("cast", &[operand]),
        ExprKind::Construct(_, arguments) => node("new", &arguments.iter().collect::<Vec<_>>()),
        ExprKind::Call(callee, arguments) => {
            node(&show(callee, names), &arguments.iter().collect::<Vec<_>>())
        }
        ExprKind::Member(base, member) => format!("{}.{}", show(base, names), path(member)),
        ExprKind::Index(base, index) => node("[]", &[base, index]),
        other => format!("{other:?}"),
    }
}

#[track_caller]
fn assert_reads(prefix: &str, expression: &str, expected: &str) {
    let parsed = parse_text(&format!("{prefix} void test() {{ {expression}; }}"));
    assert_eq!(messages(&parsed), [""; 0]);
    let Some(Item::Function(function)) = parsed.items.last() else { panic!("no function") };
    let StmtKind::Expr(expr) = &function.body.as_ref().unwrap().statements.last().unwrap().kind
    else {
        panic!("no expression")
    };
    assert_eq!(show(expr, &parsed.names), expected);
}

#[test]
fn operators_bind_as_in_c() {
    assert_reads(
        "",
        "a - b - c * d << 1 < e == f & g ^ h | i && j || k",
        "(|| (&& (| (^ (& (== (< (<< (- (- a b) (* c d)) 1) e) f) g) h) i) j) k)",
    );
    assert_reads(
        "",
        "a = b += c ? d, e : f ? g : h = i, j",
        "(, (= a (= b (? c (, d e) (? f g (= h i))))) j)",
    );
    assert_reads("", "-a.b[1]++", "(Negate (PostIncrement ([] a.b 1)))");
}

#[test]
fn a_cast_needs_a_type() {
    assert_reads("struct S {};", "(S) - 1", "(cast (Negate 1))");
    assert_reads("struct S {};", "int S; (S) - 1", "(- S 1)");
    assert_reads("namespace N { typedef int T; }", "(N::T)(a)", "(cast a)");
    assert_reads("", "(float[2])a + (unsigned int)-b", "(+ (cast a) (cast (Negate b)))");
    assert_reads("", "(float2(a, b)).x", "(new a b).x");
}

#[test]
fn angle_brackets_need_a_template() {
    assert_reads("int a;", "f(a < b, c > (d))", "(f (< a b) (> c d))");
    assert_reads("template <int A, int B> int a(int x);", "f(a < b, c > (d))", "(f (a<2> d))");
    assert_reads("", "b.Load<vector<uint, 2>>(0) >> 1", "(>> (b.Load<1> 0) 1)");
    assert_reads("", "v.x < float(a) && b > (c)", "(&& (< v.x (new a)) (> b c))");
    assert_reads("template <typename T> struct S { T v; };", "(S<S<int>>)0", "(cast 0)");
}

#[test]
fn words_of_other_stages_are_names() {
    assert_reads(
        "",
        "float sample, point, indices; sample = point * line.payload",
        "(= sample (* point line.payload))",
    );
}

#[test]
fn literals_have_their_values() {
    assert_reads(
        "",
        "f(017, 0xFFu, 'a', 1.xx, 2.5h, 1e1f, .5L, 1.#INF)",
        "(f 15 255 97 1.xx 2.5:Half 10:Float 0.5:Double inf:None)",
    );
}

#[test]
fn floats_may_be_hexadecimal() {
    assert_reads("", "f(0x1.8p-1, 0X.Ap4f, 0xA.a)", "(f 0.75:None 10:Float 10.a)");
}

#[test]
fn a_list_is_no_sampler_state() {
    assert_messages("float2 v { 1, 2 };", &["a.hlsl:1:10 expected `;`, found `{`"]);
}

#[test]
fn declarations_of_every_form_are_read() {
    let text = r#"
        [[vk::binding(0, 1)]] globallycoherent RWTexture2D<unorm float4> maps[2] : REGISTER(u1, space2);
        Buffer<unsigned int> counts : t3;
        cbuffer Frame : register(b0) { row_major float4x4 m : packoffset(c1); float s : packoffset(c0.y) = 1; }
        float gain : GAIN < string UIName = "Gain"; float UIMax = 2; > = 1;
        SamplerState linearClamp { Filter = MIN_MAG_MIP_LINEAR; };
        sampler old = sampler_state { Texture = <maps>; };
        technique11 T { pass P { SetComputeShader(CompileShader(cs_5_0, main())); } }
        namespace A::B { enum class E : uint { X = 1, Y, }; using Pair = float[2]; }
        typedef struct { uint low : 4, : 4, high : 24; uint : 0; } Bits, Two[2];
        void early(struct Late l);
        interface Shape { float area(); };
        class Base { public: static const int N = 2; float f() const; };
        struct Derived : public Base {
            Derived operator+(Derived other) { return this; }
            float operator()(int i) { return Base::f(); }
            template <typename T> T get() { return (T)0; }
            operator float() { return 1; }
        };
        float Base::f() const { return N; }
        template <typename T, int N = 2> struct Box { vector<T, N> v; };
        template <> struct Box<bool, 1> { uint v; };
        template <typename T> T twice(T x) { return x * 2; }
        template <> int twice<int>(int x) { return x << 1; }
        [maxvertexcount(3)] void gs(triangle float4 p[3] : SV_Position, inout TriangleStream<Bits> s) {}
        [RootSignature("a" "b"), numthreads(1, 1, 1)] void main(in struct Bits b, float const k = 1, int) {
            [unroll(4)] for (int i = 0, j = 1; i < 4; i++, j--) if (bool odd = i & 1) continue; else break;
            switch (b.low) { case 0: case A::B::E::X: { return; } default: discard; }
            do ; while (false);
            while (int left = k - 1) switch (int low = left & 1) { default: return; }
            Derived d; Box<float> box = { { 1, 2, }, }; d.get<int>(); d.Base::f(); sizeof(float3);
        }
    "#;
    assert_messages(text, &[]);
}

#[test]
fn pack_matrix_holds_from_its_line_on() {
    let parsed = parse_text(
        "float2x2 a;\n#pragma pack_matrix(row_major)\nfloat2x2 b;\n#pragma pack_matrix(column_major)\nfloat2x2 c;",
    );
    let is_row_major = |item: &Item| matches!(item, Item::Variables(v) if v.ty.modifiers.has(Modifiers::ROW_MAJOR_BY_DEFAULT));
    assert_eq!(parsed.items.iter().map(is_row_major).collect::<Vec<_>>(), [false, true, false]);
}

#[test]
fn each_fault_is_reported_once() {
    let text = "\
struct S { int a; }
void f() {
    int a = 1
    int b[2] = { 1 + , 2 };
    for (int i = 0; i < ; i++) { a++; }
    if (a 2) { a = 1; } else { a = 2; }
    a = 09;
    a\u{a0}= 1;
}
void h() {";
    assert_messages(
        text,
        &[
            "a.hlsl:1:20 expected `;`",
            "a.hlsl:3:14 expected `;`",
            "a.hlsl:4:22 expected an expression, found `,`",
            "a.hlsl:5:25 expected an expression, found `;`",
            "a.hlsl:6:11 expected `)`, found `2`",
            "a.hlsl:7:9 `09` starts with 0, but is not an octal number",
            "a.hlsl:8:6 the character '\\u{a0}' (U+00A0) may only stand in a comment or string",
            "a.hlsl:10:10 this `{` is never closed",
        ],
    );
}
