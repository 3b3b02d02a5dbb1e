//! The HLSL source, compiled piece by piece as a process first needs it.

use std::sync::OnceLock;

use groupshared_ir::{Function, Handle, Module};

pub(crate) struct Library {
    pub module: Module,
    pub functions: Vec<Handle<Function>>,
}

/// Files that are parsed together.
struct Part {
    text: &'static str,
}

macro_rules! part {
    ($($file:literal),*) => {
        Part {
            text: concat!($(include_str!(concat!("../hlsl/", $file, ".hlsl"))),*),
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
        unimplemented!("the front end cannot yet lower {name} from {} bytes", self.text.len())
    }
}
