//! What drivers get wrong or leave open, each with its symptom, where it was seen and the way round.
//!
//! A way round that costs speed or refuses a kernel is a [`Quirk`], and applies only to the drivers
//! that need it. These cost next to nothing, so every driver gets them:
//!
//! | Symptom | Seen on | Way round |
//! |---|---|---|
//! | A byte offset wraps at 32 bits, back into the buffer | NVIDIA 580; lavapipe 22, 26 | `lower::address` clamps offsets |
//! | A load gets the value of a store that was out of range and dropped | lavapipe 26 | `lower::address` guards loads that may follow a store |
//! | A slice index overflows from 2^31 | lavapipe 26 | `lower::textures` clamps it |
//! | A size query answers for one lane's mip in every lane | Not recorded | `lower::textures` shifts the top mip's size |
//! | `tanh` of a large number is NaN | Not recorded | `lower::arithmetic` selects 1 |
//! | The compiler crashes on an array of 16-bit integers | NVIDIA 580 | `placement` widens the items |
//! | The compiler crashes on private variables of two types whose debug names start with `(` | NVIDIA 580 | `lower::builder` makes identifiers of them |
//! | The compiler fails on a large array that is one value | Not recorded | `lower::variables` clears and copies item by item |
//! | Each inlined call gets arrays of its own | Any | `placement` keeps one of each for the thread |
//! | The length of an instruction overflows its 16 bits | naga 31's SPIR-V | `require` refuses such a kernel |
//! | `[unroll]` is obeyed until memory runs out | lavapipe | `unroll` passes it on within a budget |
//! | An endless loop with no effects is dropped, so its test proves nothing | Any | The range analysis lets every loop end at its top |
//! | A dispatch of 2^32 groups runs nothing | lavapipe 22, 26 | `limits` and `record/helpers.hlsl` refuse it |
//! | Round trips slow down for good once an encoder has held thousands of passes | NVIDIA 580; lavapipe 22 | `record` keeps batches small |
//! | Listing adapters prints that `XDG_RUNTIME_DIR` is invalid | Mesa 22's device selection layer | `vulkan` asks for Wayland only in a session that may have it |
//! | Accesses to groupshared memory move across barriers | Metal, by wgpu's issues 4500 and 3181 | `msl` declares it in the kernel's body |
//! | Fast maths loses NaN and infinity | Metal, by its specification | `msl` asks for safe maths and precise functions |
//! | A float that is converted to a 16-bit integer panics | naga 31's MSL and HLSL | `lower::convert` goes through 32 bits |
//! | C++ promotes a 16-bit integer, which then fits no overload or `as_type` | naga 31's MSL | `lower::builder` gives each one a variable |
//! | Each `else if` is nested in the one before | naga 31's writers of text | `lower::ladders` flattens long ones |
//! | A store to a component of a vector at a run-time index is refused, or forces a loop to be unrolled | FXC (X3500, X3511) | `lower::variables` selects among the components |
//! | The function that asks for a writable texture's size is defined twice | naga 31's HLSL | `hlsl` drops the repeats |
//! | A variable called `ResourceDescriptorHeap` keeps its name, which DXC has taken | naga 31's HLSL | `lower::builder` numbers it |
//! | A loop that ends once a compare-exchange succeeds fails validation | DXC 1.9 | `lower::atomics` obscures the prior value |
//! | An adapter without shader model 6 is hidden once DXC is installed | wgpu 31, under Wine | `adapter` looks again with FXC |
//! | Lanes that have left a loop get the result of a later round's ballot | lavapipe 22; SwiftShader | The front end's `WaveMatch` keeps all lanes in its loop |

use wgpu::{AdapterInfo, Backend, DeviceType, Features};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quirk {
    /// Once a thread has run [`LOOP_RATION`] rounds in all, every loop ends after one. The lanes
    /// that fill up a wave loop too, on zeros, and may spend the ration for it.
    ///
    /// Seen on lavapipe 22, and not on 26. Those lanes are kept out. There is no way round the
    /// rest, so a kernel with loops ends with a short one of its own, and raises the alarm
    /// `Rationed` if that is cut.
    RationsLoops,
    /// Results are wrong past 80 levels of branching.
    ///
    /// Seen on lavapipe 22 and 26. A kernel deeper than [`DEEPEST_NESTING`] is refused.
    NestsShallowly,
    /// The waves of a group take turns on one core, so a loop with a barrier takes as many times
    /// as long.
    ///
    /// True of software drivers. When loops are bounded, the waves of such a group share a budget.
    RunsWavesInTurn,
    /// A constant table is copied into every thread, in code that takes seconds to compile for a
    /// few thousand numbers.
    ///
    /// Seen on lavapipe, and allowed anywhere. Large tables go in a buffer.
    CopiesTables,
    /// A product is fused into one sum and rounded for its other uses, so that it has two values.
    ///
    /// Every API allows it, though neither NVIDIA 580 nor lavapipe was seen to do it. A product
    /// with several uses is kept from contraction.
    FusesSharedProducts,
    /// A float is tested for zero by its bits, so that a denormal is not zero.
    ///
    /// Seen on lavapipe 26, under Wine's Direct3D 12 too. The operands of `==` are obscured.
    TestsZeroByBits,
    /// A float that is narrowed to 16 bits and widened again is not rounded.
    ///
    /// Seen on NVIDIA 580 and lavapipe 26. The narrow value is obscured.
    DropsHalfRounding,
    /// Arithmetic that the compiler works out keeps denormals.
    ///
    /// Seen on NVIDIA 580 and lavapipe 26, and with FXC. Values that are known to be denormal are obscured.
    FoldsDenormals,
    /// A whole power of a negative number is multiplied out, where Direct3D gives NaN.
    ///
    /// Seen on lavapipe 26, and with FXC. The product in `exp2(b * log2(a))` is precise.
    MultipliesOutPowers,
    /// 32-bit arithmetic keeps denormals, and the driver offers no mode that flushes them.
    ///
    /// Seen on lavapipe 22, and not on 26. The device lacks the feature `flushed_denormals`.
    KeepsDenormals,
    /// The denormals of doubles are flushed with those of floats.
    ///
    /// Seen on lavapipe 26, and not on 22. The device lacks the feature `double_denormals`.
    FlushesDoubles,
    /// `fma` on doubles rounds twice, even when it is marked.
    ///
    /// Seen on lavapipe 22, and not on 26. The device lacks the feature `double_fma`, and refuses a
    /// kernel that needs it.
    SplitsDoubleFma,
    /// A command buffer that fails counts as finished, and leaves stale results.
    ///
    /// True of wgpu 31 on Metal, by its source. Each batch proves that it ran: see `record::seals`.
    HidesFailedBatches,
    /// A timestamp is zero unless it ends a pass that does some work.
    ///
    /// True of Apple's GPUs, by wgpu's source. Each timestamp gets a pass, whose seal is the work.
    StampsOnlyWork,
    /// A shader that is passed through is not told the sizes of its buffers.
    ///
    /// True of wgpu 31 on Metal, by its source. They go in the parameters of the dispatch.
    HidesBufferSizes,
    /// Waves have a size outside the range that the adapter reports.
    ///
    /// Not seen. With forced guards every kernel that needs a size checks it, and none is refused.
    MisreportsWaveSizes,
    /// Asking about `R9G9B9E5` fails, and wgpu panics.
    ///
    /// Seen on the Direct3D 12 of Wine 8. Such textures are emulated.
    LacksSharedExponents,
    /// Every border is transparent black.
    ///
    /// Seen on the Direct3D 12 of Wine 8. Samplers with borders are emulated.
    IgnoresBorders,
    /// The compiler takes `frac` to be below 1, and drops the test that makes it so.
    ///
    /// Seen with FXC. The 1 is obscured.
    BoundsFractions,
    /// A store is refused if every thread seems to reach it with one address and a value of its own,
    /// even where no two can (X3694, X3695).
    ///
    /// Seen with FXC, and only assumed of a kernel that it has so refused. Each store then gets a
    /// condition that FXC takes to differ by thread.
    SuspectsRaces,
    /// Barriers that order a store before another thread's load are removed, in rare shaders.
    ///
    /// Seen with FXC 10.0.26100. Each barrier gets a condition that FXC cannot work out.
    DropsBarriers,
    /// `!(a >= b)` becomes `a < b`, which differs for NaN.
    ///
    /// Seen with FXC. A comparison of floats is obscured before it is negated.
    InvertsComparisons,
    /// Each item of a thread's arrays takes a register of 16 bytes, and there are 4096 in all.
    ///
    /// True of FXC. Items count so towards `local_array_bytes`, which leaves some registers free.
    PadsArrayItems,
    /// The logarithm of a negative number is that of its magnitude, and the fraction of infinity is
    /// nearly 1. Vulkan leaves both open.
    ///
    /// Seen on SwiftShader. The prelude's transcendentals are linked, and `frac` subtracts `floor`.
    MakesNoNans,
    /// Infinity becomes NaN when it is stored to a texture of small floats.
    ///
    /// Seen on SwiftShader. Such stores go to the twin.
    StoresInfinityAsNan,
}

/// The rounds that [`Quirk::RationsLoops`] allows.
pub(crate) const LOOP_RATION: u32 = 65535;

/// The levels that [`Quirk::NestsShallowly`] leaves to a shader. Guards take the rest.
pub(crate) const DEEPEST_NESTING: u32 = 72;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Quirks(u32);

impl Quirks {
    /// A version between two that are known is taken to have the faults of both.
    /// `trusts_nothing` adds those whose ways round only other machines would run, so that they can
    /// be tested on any.
    pub fn of(adapter: &wgpu::Adapter, trusts_nothing: bool) -> Self {
        let (has_fxc, adapter) = (compiles_with_fxc(adapter), &adapter.get_info());
        let is_direct3d = adapter.backend == Backend::Dx12;
        // Wine gives every program this variable.
        let is_wines = is_direct3d && std::env::var_os("WINECONFIGDIR").is_some();
        let is_swiftshader = adapter.name.starts_with("SwiftShader");
        let is_vulkan = adapter.backend == Backend::Vulkan;
        let is_like_metal = adapter.backend == Backend::Metal || trusts_nothing;
        let lavapipe = lavapipe_version(adapter);
        let is_before = |fixed| lavapipe.is_some_and(|version| version < fixed);
        let quirks = [
            (Quirk::RationsLoops, is_before(26)),
            (Quirk::NestsShallowly, lavapipe.is_some()),
            (Quirk::RunsWavesInTurn, is_software(adapter)),
            (Quirk::CopiesTables, true),
            (Quirk::FusesSharedProducts, true),
            (Quirk::TestsZeroByBits, adapter.name.starts_with("llvmpipe")),
            (Quirk::DropsHalfRounding, is_vulkan),
            (Quirk::FoldsDenormals, is_vulkan || is_direct3d),
            (Quirk::MultipliesOutPowers, is_vulkan || is_direct3d),
            (Quirk::KeepsDenormals, is_before(26)),
            (Quirk::FlushesDoubles, lavapipe.is_some_and(|version| version > 22)),
            (Quirk::SplitsDoubleFma, is_before(26)),
            (Quirk::HidesFailedBatches, is_like_metal),
            (Quirk::StampsOnlyWork, is_like_metal),
            (Quirk::HidesBufferSizes, is_like_metal),
            (Quirk::MisreportsWaveSizes, trusts_nothing),
            (Quirk::LacksSharedExponents, is_wines),
            (Quirk::IgnoresBorders, is_wines),
            (Quirk::BoundsFractions, has_fxc),
            (Quirk::DropsBarriers, has_fxc),
            (Quirk::InvertsComparisons, has_fxc),
            (Quirk::PadsArrayItems, has_fxc),
            (Quirk::MakesNoNans, is_swiftshader),
            (Quirk::StoresInfinityAsNan, is_swiftshader),
        ];
        quirks.into_iter().filter_map(|(quirk, applies)| applies.then_some(quirk)).collect()
    }

    pub fn with(self, quirk: Quirk) -> Self {
        Self(self.0 | 1 << quirk as u32)
    }

    pub fn has(self, quirk: Quirk) -> bool {
        self.0 >> quirk as u32 & 1 == 1
    }
}

impl FromIterator<Quirk> for Quirks {
    fn from_iter<I: IntoIterator<Item = Quirk>>(quirks: I) -> Self {
        quirks.into_iter().fold(Self::default(), Self::with)
    }
}

/// Wine's Direct3D 12 takes lavapipe for a card.
pub(crate) fn is_software(adapter: &AdapterInfo) -> bool {
    adapter.device_type == DeviceType::Cpu || adapter.name.starts_with("llvmpipe")
}

/// wgpu takes DXC if it finds it, and does not say so. But only then does it offer any of these.
pub(crate) fn compiles_with_fxc(adapter: &wgpu::Adapter) -> bool {
    let of_dxc = Features::SUBGROUP | Features::SHADER_INT64 | Features::SHADER_F16;
    adapter.get_info().backend == Backend::Dx12 && !adapter.features().intersects(of_dxc)
}

/// Mesa's major version, if the driver is lavapipe.
fn lavapipe_version(adapter: &AdapterInfo) -> Option<u32> {
    let version = adapter.driver_info.strip_prefix("Mesa ").and_then(|rest| rest.split('.').next());
    (adapter.driver == "llvmpipe").then(|| version.and_then(|it| it.parse().ok()).unwrap_or(0))
}

/// The most bytes that the arrays of a thread may have.
///
/// NVIDIA 580 loses the device once the memory of all the threads that can be resident, of which
/// `nvidia_threads` is the count, passes 4 GiB. Spilled registers count too, so room is left for
/// them. No API states such a limit, so other drivers are held to Direct3D's 4096 registers. That
/// includes lavapipe, whose time to compile grows with the square of an array's length.
pub(crate) fn local_array_bytes(nvidia_threads: Option<u64>, quirks: Quirks) -> u64 {
    const DIRECT3D: u64 = 4096 * 16;
    const SPILLS: u64 = 1 << 10;
    if quirks.has(Quirk::PadsArrayItems) {
        return DIRECT3D - SPILLS;
    }
    let on_nvidia = nvidia_threads.and_then(|threads| (4u64 << 30).checked_div(threads));
    on_nvidia.map_or(DIRECT3D, |bytes| bytes.saturating_sub(SPILLS).min(DIRECT3D))
}
