//! Writes SPIR-V, and amends it with what naga has no words for.
//!
//! Before, the shader may name a binding more than once, and marks operations with
//! [`NO_CONTRACTION`](super::output::NO_CONTRACTION). Afterwards it is valid for Vulkan, with a
//! descriptor set for each group of ports and no marks, and asks only for the modes that the target allows.

use groupshared_backend::{Error, Result};
use groupshared_ir::LoopHint;
use naga::back::spv;
use rustc_hash::FxHashSet;
use spirv::{Capability, Decoration, ExecutionMode, GlslStd450Op, LoopControl, Op};

use super::interface::{Content, Port, Shelf};
use super::output::{ALIAS_GROUP, Shader, UNCHECKED};
use super::target::{Language, Modes, Target};

/// What naga writes for the mark.
const NO_CONTRACTION: u32 = GlslStd450Op::FSign as u32;

const HEADER_WORDS: usize = 5;

/// `number` gives a port's binding in the output.
pub(crate) fn write_spirv(
    shader: &Shader,
    target: &Target,
    number: impl Fn(&Port) -> u32,
) -> Result<Vec<u32>> {
    let ports = shader.ports.iter().map(|port| (port.naga_binding(), port));
    let aliases = (0..).map(|binding| naga::ResourceBinding { group: ALIAS_GROUP, binding });
    let binding_map = ports.chain(aliases.zip(&shader.aliases)).map(|(binding, port)| {
        let descriptor_set = port.group();
        (binding, spv::BindingInfo { descriptor_set, binding: number(port), ..Default::default() })
    });
    let options = spv::Options {
        lang_version: (1, 3),
        flags: spv::WriterFlags::DEBUG,
        fake_missing_bindings: false,
        binding_map: binding_map.collect(),
        bounds_check_policies: UNCHECKED,
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::None,
        force_loop_bounding: false,
        use_storage_input_output_16: false,
        emit_int_div_checks: false,
        ..Default::default()
    };
    let words = spv::write_vec(&shader.module, &shader.validate()?, &options, None)
        .map_err(|error| Error::Internal(format!("writing SPIR-V: {error}")))?;

    let allowed = match target.language {
        Language::Spirv(allowed) => allowed,
        _ => Modes::default(),
    };
    // Any buffer may be on a shelf too.
    let writable = shader.ports.iter().filter(|port| port.is_writable_buffer());
    let is_shelved = writable.clone().any(|port| port.count.is_some());
    let shared = shader.aliases.iter().chain(writable.filter(|_| is_shelved));
    let shared = shared.map(|port| [port.group(), number(port)]).collect();
    let survey = Survey { capabilities: indexing(&shader.ports), ..Survey::of(&words, &shared) };
    Ok(amend(&words, &survey, allowed, &shader.loop_hints))
}

fn indexing(ports: &[Port]) -> Vec<Capability> {
    let has = |buffers| {
        ports.iter().any(|it| matches!(it.content, Content::Shelf(shelf) if (shelf == Shelf::Buffers) == buffers))
    };
    let images = Capability::SampledImageArrayNonUniformIndexing;
    let buffers = Capability::StorageBufferArrayNonUniformIndexing;
    [has(false).then_some(images), has(true).then_some(buffers)].into_iter().flatten().collect()
}

/// Each opcode with its operands.
fn instructions(words: &[u32]) -> impl Iterator<Item = (Op, &[u32])> {
    let mut rest = &words[HEADER_WORDS..];
    std::iter::from_fn(move || {
        let first = *rest.first()?;
        let instruction = rest.split_off(..(first >> 16) as usize)?;
        Some((Op::from_u32(first & 0xffff)?, instruction.get(1..)?))
    })
}

fn encode(out: &mut Vec<u32>, op: Op, operands: &[u32]) {
    out.push((operands.len() as u32 + 1) << 16 | op as u32);
    out.extend(operands);
}

fn string(text: &str) -> Vec<u32> {
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize(text.len() / 4 * 4 + 4, 0);
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

/// What the early sections of a module must say about the later ones.
#[derive(Default)]
struct Survey {
    entry: u32,
    float_widths: Vec<u32>,
    decorations: Vec<[u32; 2]>,
    /// The types of buffers. Vulkan lets no others have offsets or strides.
    laid_out: FxHashSet<u32>,
    /// The images that have no mips, and their types.
    mipless: FxHashSet<u32>,
    /// The types of arrays, and the constants that are arrays of zeros.
    arrays: FxHashSet<u32>,
    /// What Vulkan asks for where lanes pick different descriptors.
    capabilities: Vec<Capability>,
    loops: usize,
    waves: bool,
}

impl Survey {
    /// `shared` lists the sets and bindings whose memory is declared more than once.
    fn of(words: &[u32], shared: &FxHashSet<[u32; 2]>) -> Self {
        let mut survey = Self::default();
        let (mut read_only, mut varying) = (FxHashSet::default(), FxHashSet::default());
        // naga gives a variable its set just before its binding.
        let mut set = 0;
        for (op, operands) in instructions(words) {
            match (op, operands) {
                (Op::Capability, &[id]) => survey.waves |= id == Capability::GroupNonUniform as u32,
                (Op::EntryPoint, &[_, entry, ..]) => survey.entry = entry,
                (Op::Decorate, [id, kind]) if *kind == Decoration::NonWritable as u32 => {
                    read_only.insert(id);
                }
                (Op::Decorate, [id, kind]) if *kind == Decoration::NonUniform as u32 => {
                    varying.insert(id);
                }
                (Op::SampledImage, [_, id, image, sampler])
                    if varying.contains(image) || varying.contains(sampler) =>
                {
                    survey.decorations.push([*id, Decoration::NonUniform as u32]);
                }
                (Op::Decorate, &[_, kind, number]) if kind == Decoration::DescriptorSet as u32 => {
                    set = number
                }
                (Op::Decorate, [id, kind, binding])
                    if *kind == Decoration::Binding as u32
                        && shared.contains(&[set, *binding])
                        && !read_only.contains(id) =>
                {
                    survey.decorations.push([*id, Decoration::Aliased as u32]);
                }
                (Op::Decorate, &[id, kind]) if kind == Decoration::Block as u32 => {
                    survey.laid_out.insert(id);
                }
                (Op::TypeStruct, [id, members @ ..]) if survey.laid_out.contains(id) => {
                    survey.laid_out.extend(members);
                }
                (Op::TypeImage, &[id, _, _, _, _, multisampled, sampled, ..])
                    if multisampled == 1 || sampled != 1 =>
                {
                    survey.mipless.insert(id);
                }
                (Op::Load, &[ty, id, ..]) if survey.mipless.contains(&ty) => {
                    survey.mipless.insert(id);
                }
                (Op::TypeArray, &[id, ..]) => _ = survey.arrays.insert(id),
                (Op::ConstantNull, &[ty, id]) if survey.arrays.contains(&ty) => {
                    survey.arrays.insert(id);
                }
                (Op::TypeFloat, &[_, width]) => survey.float_widths.push(width),
                (Op::ExtInst, &[_, _, _, NO_CONTRACTION, marked]) => {
                    survey.decorations.push([marked, Decoration::NoContraction as u32]);
                }
                (Op::LoopMerge, _) => survey.loops += 1,
                _ => {}
            }
        }
        survey
    }

    /// The modes to ask for, each with its capability and width.
    fn float_modes(&self, allowed: Modes) -> Vec<(Capability, ExecutionMode, u32)> {
        use {Capability as C, ExecutionMode as M};
        let mut modes = Vec::new();
        for &width in &self.float_widths {
            let index = (width / 16).ilog2() as usize;
            match width {
                _ if !allowed.denormals[index] => {}
                32 => modes.push((C::DenormFlushToZero, M::DenormFlushToZero, width)),
                _ => modes.push((C::DenormPreserve, M::DenormPreserve, width)),
            }
            if allowed.keep_nan[index] {
                modes.push((C::SignedZeroInfNanPreserve, M::SignedZeroInfNanPreserve, width));
            }
            if width == 16 && allowed.round_half_to_even {
                modes.push((C::RoundingModeRTE, M::RoundingModeRTE, width));
            }
        }
        modes
    }
}

fn amend(words: &[u32], survey: &Survey, allowed: Modes, hints: &[LoopHint]) -> Vec<u32> {
    let modes = survey.float_modes(allowed);
    let reconverge = allowed.reconverge && survey.waves;
    // Hints are matched to loops by order, which says nothing if naga dropped one.
    let mut hints = hints.iter().filter(|_| hints.len() == survey.loops);
    let mut decorations = survey.decorations.iter();
    let mut out = words[..HEADER_WORDS].to_vec();
    for capability in modes.iter().map(|mode| &mode.0).chain(&survey.capabilities) {
        encode(&mut out, Op::Capability, &[*capability as u32]);
    }
    for (op, operands) in instructions(words) {
        match (op, operands) {
            (Op::ExtInstImport, _) => {
                if !modes.is_empty() {
                    encode(&mut out, Op::Extension, &string("SPV_KHR_float_controls"));
                }
                if !survey.capabilities.is_empty() {
                    encode(&mut out, Op::Extension, &string("SPV_EXT_descriptor_indexing"));
                }
                if reconverge {
                    encode(&mut out, Op::Extension, &string("SPV_KHR_maximal_reconvergence"));
                }
                encode(&mut out, op, operands);
            }
            (Op::ExecutionMode, _) => {
                encode(&mut out, op, operands);
                for &(_, mode, width) in &modes {
                    encode(&mut out, op, &[survey.entry, mode as u32, width]);
                }
                if reconverge {
                    encode(
                        &mut out,
                        op,
                        &[survey.entry, ExecutionMode::MaximallyReconvergesKHR as u32],
                    );
                }
            }
            (Op::MemberDecorate, [id, ..]) if !survey.laid_out.contains(id) => {}
            (Op::Decorate, &[id, kind, _])
                if kind == Decoration::ArrayStride as u32 && !survey.laid_out.contains(&id) => {}
            (Op::Decorate, _) => {
                decorations.by_ref().for_each(|added| encode(&mut out, op, added));
                encode(&mut out, op, operands);
            }
            (Op::ExtInst, &[ty, id, _, NO_CONTRACTION, marked]) => {
                encode(&mut out, Op::CopyObject, &[ty, id, marked]);
            }
            (Op::ExtInst, &[ty, id, set, function, ref arguments @ ..]) => {
                let function = match GlslStd450Op::from_u32(function) {
                    Some(GlslStd450Op::FMin) => GlslStd450Op::NMin as u32,
                    Some(GlslStd450Op::FMax) => GlslStd450Op::NMax as u32,
                    Some(GlslStd450Op::FClamp) => GlslStd450Op::NClamp as u32,
                    _ => function,
                };
                encode(&mut out, op, &[&[ty, id, set, function], arguments].concat());
            }
            // Only naga's types made these atomic, and drivers send such accesses past the cache.
            (Op::AtomicLoad, &[ty, id, pointer, ..]) => {
                encode(&mut out, Op::Load, &[ty, id, pointer])
            }
            (Op::AtomicStore, &[pointer, _, _, value]) => {
                encode(&mut out, Op::Store, &[pointer, value])
            }
            // We clear arrays ourselves, when they need it.
            (Op::ConstantNull, [_, id]) if survey.arrays.contains(id) => {}
            (Op::Variable, &[ty, id, class, contents]) if survey.arrays.contains(&contents) => {
                encode(&mut out, op, &[ty, id, class]);
            }
            // naga names a mip whenever it asks for a count of slices.
            (Op::ImageQuerySizeLod, &[ty, id, image, _]) if survey.mipless.contains(&image) => {
                encode(&mut out, Op::ImageQuerySize, &[ty, id, image]);
            }
            (Op::LoopMerge, &[merge, next, _]) => {
                let control = match hints.next() {
                    Some(LoopHint::Unroll) => LoopControl::UNROLL,
                    _ => LoopControl::NONE,
                };
                encode(&mut out, op, &[merge, next, control.bits()]);
            }
            _ => encode(&mut out, op, operands),
        }
    }
    out
}
