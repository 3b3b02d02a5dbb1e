//! The HLSL functions that replace operations. The build script shares this file.

macro_rules! routines {
    ($($name:ident)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Routine {
            $($name,)*
        }

        /// In the order of [`Routine`].
        #[allow(dead_code, reason = "only the build script reads this")]
        pub(crate) const NAMES: &[&str] = &[$(stringify!($name)),*];
    };
}

routines! {
    Exp2 Log2 Pow Sinh Cosh Tanh Asin Acos Atan
    LoadTexel StoreTexel AtomicIndex SizeOf Join Split
    SampleAtLevel SampleWithGradients GatherChannel DetailOf
    CompareByGathering BiasLevel BiasGradient LevelOfGradients MirrorOnce
}
