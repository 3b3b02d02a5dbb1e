//! The HLSL source, compiled piece by piece as a process first needs it.

use std::sync::OnceLock;

use groupshared_hlsl::{Library, Options, Source, Unit};

/// Files that are parsed together.
struct Part {
    text: &'static str,
    unit: OnceLock<Unit>,
}

macro_rules! part {
    ($($file:literal),*) => {
        Part {
            text: concat!($(include_str!(concat!("../hlsl/", $file, ".hlsl"))),*),
            unit: OnceLock::new(),
        }
    };
}

static EXPONENTIAL: Part = part!("common", "exponential");
static TRIGONOMETRY: Part = part!("common", "trigonometry");
static TEXELS: Part = part!("common", "formats", "memory");
static SAMPLING: Part = part!("common", "formats", "memory", "sampling");

macro_rules! routines {
    ($($part:ident: $($name:ident)*;)*) => {
        /// The HLSL functions that replace operations.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Routine {
            $($($name,)*)*
        }

        impl Routine {
            /// The function, first in the library's list, with everything that it calls.
            pub(crate) fn library(self) -> &'static Library {
                match self {
                    $($(Self::$name => {
                        static LIBRARY: OnceLock<Library> = OnceLock::new();
                        LIBRARY.get_or_init(|| $part.lower(stringify!($name)))
                    })*)*
                }
            }
        }
    };
}

routines! {
    EXPONENTIAL: Exp2 Log2 Pow Sinh Cosh Tanh;
    TRIGONOMETRY: Sin Cos Tan Asin Acos Atan Atan2;
    TEXELS: LoadTexel StoreTexel AtomicIndex SizeOf Join Split;
    SAMPLING: SampleAtLevel SampleWithGradients GatherChannel BiasLevel BiasGradient;
}

impl Part {
    fn lower(&self, name: &str) -> Library {
        let unit = self.unit.get_or_init(|| {
            Unit::parse(&Source::from_text("prelude.hlsl", self.text), &Options::default())
                .unwrap_or_else(|failure| panic!("the prelude does not parse:\n{failure}"))
        });
        unit.library(&[name])
            .unwrap_or_else(|failure| panic!("the prelude does not compile:\n{failure}"))
    }
}
