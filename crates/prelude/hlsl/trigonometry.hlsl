// The circular functions and their inverses.
//
// Each polynomial is a minimax fit, and its comment gives the fit's error before rounding.

#define PI 3.14159265
#define HALF_PI 1.57079633

// x less the nearest multiple of `step` * pi. `odd` has its top bit set for an odd multiple.
float Reduce(float x, float step, out uint odd)
{
    const float rounded = mad(x, 1.0 / (step * PI), ROUNDER);
    const float count = rounded - ROUNDER;
    odd = asuint(rounded) << 31;
    // Pi in three parts, the first two so short that their products are exact even unfused.
    const float coarse = mad(count, step * -3.140625, x);
    const float fine = mad(count, step * -9.67502594e-4, coarse);
    return mad(count, step * -1.50995799e-7, fine);
}

// Past about 10^7 neighbouring floats are radians apart, and the limit is all that is kept.
float Sin(float x)
{
    uint odd;
    const float r = Reduce(x, 1.0, odd);
    const float s = r * r;
    // Relative 6.1e-9, then raised at the very peak so that rounding cannot leave it below 1.
    const float high = mad(mad(2.608e-6, s, -0.000198095047), s, 0.00833306462);
    return FlipSign(Limit(r * mad(mad(high, s, -0.166666597), s, 1.0), -1.0, 1.0), odd);
}

float Cos(float x)
{
    uint odd;
    const float r = Reduce(x, 1.0, odd);
    const float s = r * r;
    // Absolute 5.3e-8.
    const float high = mad(mad(2.31919985e-5, s, -0.00138558284), s, 0.0416639782);
    return FlipSign(Limit(mad(mad(high, s, -0.499999315), s, 1.0), -1.0, 1.0), odd);
}

float Tan(float x)
{
    uint odd;
    const float r = Reduce(x, 0.5, odd);
    const float s = r * r;
    // Relative 1.8e-8.
    const float high = mad(mad(mad(0.00940110628, s, 0.00309382961), s, 0.0244461149), s, 0.0534068868);
    const float t = r * mad(mad(mad(high, s, 0.133388519), s, 0.333331555), s, 1.0);
    return odd != 0u ? -1.0 / t : t;
}

// asin(|x|) up to a half, and acos(|x|) / 2 above.
float ReducedAsin(float x)
{
    const bool near = abs(x) <= 0.5;
    const float s = near ? x * x : mad(abs(x), -0.5, 0.5);
    const float r = near ? abs(x) : sqrt(s);
    // Relative 5e-9.
    const float high = mad(mad(0.0422185622, s, 0.0241476037), s, 0.0454770997);
    return mad(mad(mad(high, s, 0.0749524161), s, 0.166667536) * s, r, r);
}

float Asin(float x)
{
    const float angle = ReducedAsin(x);
    return FlipSign(abs(x) <= 0.5 ? angle : mad(angle, -2.0, HALF_PI), asuint(x));
}

float Acos(float x)
{
    const float angle = FlipSign(ReducedAsin(x), asuint(x));
    return abs(x) <= 0.5 ? HALF_PI - angle : mad(angle, 2.0, x < 0.0 ? PI : 0.0);
}

// For t from 0 to 1.
float ReducedAtan(float t)
{
    const float s = t * t;
    // Relative 1.1e-7.
    const float high = mad(mad(mad(-0.00482253404, s, 0.0247340612), s, -0.0602031276), s, 0.0996847302);
    return mad(mad(mad(mad(high, s, -0.140413284), s, 0.199742138), s, -0.333323926) * s, t, t);
}

float Atan(float x)
{
    const bool steep = abs(x) > 1.0;
    const float angle = ReducedAtan(steep ? 1.0 / abs(x) : abs(x));
    return FlipSign(steep ? HALF_PI - angle : angle, asuint(x));
}

float Atan2(float y, float x)
{
    const bool steep = abs(y) > abs(x);
    const float least = steep ? abs(x) : abs(y);
    const float most = steep ? abs(y) : abs(x);
    // Two zeros and two infinities have an angle but no quotient.
    const float angle = ReducedAtan(least == most ? (most == 0.0 ? 0.0 : 1.0) : least / most);
    const float quadrant = steep ? HALF_PI - angle : angle;
    return FlipSign(asint(x) < 0 ? PI - quadrant : quadrant, asuint(y));
}
