//! Objects to the calls of intrinsics and methods that Microsoft's compilers refuse.

use super::call::Call;
use crate::shipping::{Rule, rules};
use crate::types::{Base, Numeric, Object};

/// The rule that every call of a function breaks, if some compiler or profile lacks it.
fn availability(name: &str) -> Option<&'static Rule> {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    Some(match name {
        "NonUniformResourceIndex" => &rules::NON_UNIFORM_INDEX,
        "Barrier" => &rules::INTRINSIC_6_8,
        "msad4" => &rules::SM4_INTRINSIC,
        "isnormal" => &rules::DXC_NAME,
        "and" | "or" | "select" | "IsHelperLane" => &rules::INTRINSIC_6_0,
        _ if starts(&["dot4add", "dot2add"]) => &rules::INTRINSIC_6_4,
        _ if starts(&["WaveMatch", "WaveMulti"]) => &rules::INTRINSIC_6_5,
        _ if starts(&["pack_", "unpack_"]) => &rules::INTRINSIC_6_6,
        _ if starts(&["Wave", "Quad"]) || name.ends_with("FloatBitwise") => &rules::INTRINSIC_6_0,
        _ => return None,
    })
}

impl Call<'_, '_> {
    pub fn object(&mut self, rule: &'static Rule) {
        self.cx.object(rule, self.span, self.name);
    }

    /// `is_standard` says whether DXC has a form for the arguments.
    pub fn vet_function(&mut self, is_standard: bool) {
        availability(self.name).into_iter().for_each(|rule| self.object(rule));
        let any_is = |test: fn(Base) -> bool| {
            let types = self.arguments.iter().filter_map(|it| self.cx.types.numeric(it.ty));
            types.map(|ty| ty.base).any(test)
        };
        let has_double = any_is(|base| base == Base::Double);
        let rule = match self.name {
            "fma" if has_double && !is_standard => &rules::NO_DXC_OVERLOAD,
            _ if !is_standard => &rules::NO_OVERLOAD,
            "asdouble" if any_is(|base| !matches!(base, Base::Uint | Base::LiteralInt)) => {
                &rules::NO_FXC_OVERLOAD
            }
            "dot" if has_double => &rules::DOUBLE_DOT,
            _ => return,
        };
        self.object(rule);
    }

    pub fn vet_method(&mut self, object: Object, has_type_argument: bool) {
        let types = || self.arguments.iter().map(|argument| self.cx.types.numeric(argument.ty));
        let is_buffer = matches!(object, Object::Raw { .. } | Object::Structured { .. });
        let rule = match self.name {
            _ if has_type_argument => &rules::TYPED_LOAD,
            "SampleCmpLevel" => &rules::METHOD_6_7,
            "SampleCmpGrad" | "SampleCmpBias" => &rules::METHOD_6_8,
            "Gather" | "GatherCmp" if self.arguments.len() > 5 => &rules::NO_OVERLOAD,
            "GatherGreen" | "GatherBlue" | "GatherAlpha" => &rules::SM4_INTRINSIC,
            "GetDimensions" if is_buffer && types().flatten().any(|ty| ty.base.is_float()) => {
                &rules::NO_OVERLOAD
            }
            "Store" if types().nth(1).is_some_and(|ty| ty.is_none_or(|ty| ty.count() > 1)) => {
                &rules::NO_FXC_OVERLOAD
            }
            name if name.ends_with("64") || name.contains("Float") => &rules::METHOD_6_0,
            _ => return,
        };
        self.object(rule);
    }

    /// The argument at `position` is about to be converted to `ty`.
    pub fn vet_input(&mut self, position: usize, ty: Numeric) {
        let given = self.cx.types.numeric(self.arguments[position].ty);
        // What has one component there is a vector, to which a longer one may be cut.
        let takes_vector = match self.name {
            "SampleLevel" => position != 2,
            "Load" => position > 0,
            name => name == "mul" || name.starts_with("Sample"),
        };
        if !takes_vector
            && ty == Numeric::scalar(ty.base)
            && given.is_some_and(|given| given.count() > 1)
        {
            let fxc_refuses = self.name.starts_with("Interlocked") || self.name == "lit";
            self.object(if fxc_refuses { &rules::NO_OVERLOAD } else { &rules::NO_DXC_OVERLOAD });
        }
    }

    /// The argument at `position` is about to be given a value of type `ty`.
    pub fn vet_output(&mut self, position: usize, ty: Numeric) {
        let argument = &self.arguments[position];
        let Some(given) = self.cx.types.numeric(argument.ty) else { return };
        if given.count() < ty.count() {
            self.cx.object(&rules::RESIZED_OUTPUT, argument.span, "");
        } else if given.count() > ty.count() && !matches!(self.name, "sincos" | "modf" | "frexp") {
            self.object(&rules::NO_OVERLOAD);
        }
    }
}
