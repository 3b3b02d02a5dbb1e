//! Intrinsics of other shader stages. Shared headers use them, so they are errors only when reached.

use super::Intrinsic;
use super::call::Call;
use crate::lower::{Lowered, Operand};
use crate::types::{Feature, Numeric};

const ANY: std::ops::RangeInclusive<usize> = 0..=usize::MAX;

pub const TABLE: &[Intrinsic] = &[
    ("IsHelperLane", 0..=0, is_helper_lane),
    ("clip", 1..=1, graphics),
    ("EvaluateAttributeAtCentroid", 1..=1, graphics),
    ("EvaluateAttributeCentroid", 1..=1, graphics),
    ("EvaluateAttributeAtSample", 2..=2, graphics),
    ("EvaluateAttributeSnapped", 2..=2, graphics),
    ("GetAttributeAtVertex", 2..=2, graphics),
    ("GetRenderTargetSampleCount", 0..=0, graphics),
    ("GetRenderTargetSamplePosition", 1..=1, graphics),
    ("Process2DQuadTessFactorsAvg", ANY, graphics),
    ("Process2DQuadTessFactorsMax", ANY, graphics),
    ("Process2DQuadTessFactorsMin", ANY, graphics),
    ("ProcessIsolineTessFactors", ANY, graphics),
    ("ProcessQuadTessFactorsAvg", ANY, graphics),
    ("ProcessQuadTessFactorsMax", ANY, graphics),
    ("ProcessQuadTessFactorsMin", ANY, graphics),
    ("ProcessTriTessFactorsAvg", ANY, graphics),
    ("ProcessTriTessFactorsMax", ANY, graphics),
    ("ProcessTriTessFactorsMin", ANY, graphics),
    ("SetMeshOutputCounts", ANY, graphics),
    ("DispatchMesh", ANY, graphics),
    ("abort", 0..=0, obsolete),
    ("noise", 1..=1, obsolete),
    ("tex1D", ANY, obsolete),
    ("tex1Dbias", ANY, obsolete),
    ("tex1Dgrad", ANY, obsolete),
    ("tex1Dlod", ANY, obsolete),
    ("tex1Dproj", ANY, obsolete),
    ("tex2D", ANY, obsolete),
    ("tex2Dbias", ANY, obsolete),
    ("tex2Dgrad", ANY, obsolete),
    ("tex2Dlod", ANY, obsolete),
    ("tex2Dproj", ANY, obsolete),
    ("tex3D", ANY, obsolete),
    ("tex3Dbias", ANY, obsolete),
    ("tex3Dgrad", ANY, obsolete),
    ("tex3Dlod", ANY, obsolete),
    ("tex3Dproj", ANY, obsolete),
    ("texCUBE", ANY, obsolete),
    ("texCUBEbias", ANY, obsolete),
    ("texCUBEgrad", ANY, obsolete),
    ("texCUBElod", ANY, obsolete),
    ("texCUBEproj", ANY, obsolete),
    ("TraceRay", ANY, rays),
    ("ReportHit", ANY, rays),
    ("CallShader", ANY, rays),
    ("IgnoreHit", ANY, rays),
    ("AcceptHitAndEndSearch", ANY, rays),
    ("DispatchRaysIndex", ANY, rays),
    ("DispatchRaysDimensions", ANY, rays),
    ("WorldRayOrigin", ANY, rays),
    ("WorldRayDirection", ANY, rays),
    ("ObjectRayOrigin", ANY, rays),
    ("ObjectRayDirection", ANY, rays),
    ("ObjectToWorld3x4", ANY, rays),
    ("ObjectToWorld4x3", ANY, rays),
    ("WorldToObject3x4", ANY, rays),
    ("WorldToObject4x3", ANY, rays),
    ("ObjectToWorld", ANY, rays),
    ("WorldToObject", ANY, rays),
    ("RayTMin", ANY, rays),
    ("RayTCurrent", ANY, rays),
    ("RayFlags", ANY, rays),
    ("InstanceIndex", ANY, rays),
    ("InstanceID", ANY, rays),
    ("GeometryIndex", ANY, rays),
    ("PrimitiveIndex", ANY, rays),
    ("HitKind", ANY, rays),
];

fn is_helper_lane(call: &mut Call) -> Lowered<Operand> {
    let never = call.cx.code.uniform_bits(Numeric::BOOL.row(), 0);
    call.result(Numeric::BOOL, never)
}

fn graphics(call: &mut Call) -> Lowered<Operand> {
    Err(call.cx.refuse(call.span, format!("`{}` belongs to another stage than compute", call.name)))
}

fn obsolete(call: &mut Call) -> Lowered<Operand> {
    let advice = if call.name.starts_with("tex") { "; use a texture's `SampleLevel`" } else { "" };
    Err(call
        .cx
        .refuse(call.span, format!("`{}` is not available in compute shaders{advice}", call.name)))
}

fn rays(call: &mut Call) -> Lowered<Operand> {
    Err(call.cx.refuse(call.span, Feature::RayQueries.refusal()))
}
