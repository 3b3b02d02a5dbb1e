// Exponentials, logarithms and the hyperbolic functions.
//
// Each polynomial is a minimax fit, and its comment gives the fit's error before rounding.

#define LOG2_E 1.44269504
#define INFINITE asfloat(0x7F800000u)
#define NOT_A_NUMBER asfloat(0x7FC00000u)
#define LEAST_NORMAL 1.17549435e-38

float Exp2(float x)
{
    // The two limits give the exponent fields of zero and of infinity.
    const float limited = Limit(x, -127.0, 128.0);
    const float whole = floor(limited);
    const float f = limited - whole;
    // Relative 9.2e-8, and exact at both ends.
    const float high = mad(mad(0.00187931862, f, 0.00899099559), f, 0.0558186769);
    const float p = mad(mad(mad(high, f, 0.240159273), f, 0.693151736), f, 1.0);
    return p * asfloat(asuint(whole + (ROUNDER + 127.0)) << 23);
}

float Log2(float x)
{
    // x = 2^exponent * (1 + f), with 1 + f between sqrt(1/2) and sqrt(2).
    const int exponent = (asint(x) - asint(0.70710678)) >> 23;
    const float f = asfloat(asint(x) - (exponent << 23)) - 1.0;
    // Relative 1.7e-7.
    const float high = mad(mad(mad(-0.145811617, f, 0.234042332), f, -0.24887687), f, 0.287098706);
    const float middle = mad(mad(high, f, -0.360239625), f, 0.480923235);
    const float p = mad(mad(middle, f, -0.721352816), f, 1.4426949);
    const float ordinary = x < INFINITE ? mad(p, f, float(exponent)) : x;
    return x < LEAST_NORMAL ? (x > -LEAST_NORMAL ? -INFINITE : NOT_A_NUMBER) : ordinary;
}

float Pow(float x, float y)
{
    return Exp2(y * Log2(x));
}

// e^|x| / 2, which stays finite for as long as sinh and cosh do.
float HalfExp(float x)
{
    return Exp2(mad(abs(x), LOG2_E, -1.0));
}

float Sinh(float x)
{
    const float s = x * x;
    // Relative 2.4e-8 below 1, where the difference would cancel.
    const float near = x * mad(mad(mad(0.000203721938, s, 0.00833028369), s, 0.166667163), s, 1.0);
    const float h = HalfExp(x);
    return s < 1.0 ? near : FlipSign(h - 0.25 / h, asuint(x));
}

float Cosh(float x)
{
    const float h = HalfExp(x);
    return h + 0.25 / h;
}

float Tanh(float x)
{
    const float s = x * x;
    // Relative 4.4e-9 below 0.625.
    const float high = mad(mad(-0.00570498733, s, 0.020639088), s, -0.0537397154);
    const float near = x * mad(mad(mad(high, s, 0.133314416), s, -0.333332807), s, 1.0);
    const float far = 1.0 - 2.0 / (Exp2(abs(x) * (2.0 * LOG2_E)) + 1.0);
    return s < 0.39 ? near : FlipSign(far, asuint(x));
}
