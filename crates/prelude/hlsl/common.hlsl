// Helpers that every other file may use.

// Adding this to a float below 2^22 in size leaves the nearest integer in the low bits.
#define ROUNDER 12582912.0

// The nearest integer, ties to even. Cheaper than a conversion, which has to saturate.
int SmallInt(float x)
{
    return asint(x + ROUNDER) - asint(ROUNDER);
}

// A clamp that keeps NaN.
float Limit(float x, float low, float high)
{
    const float raised = x < low ? low : x;
    return raised > high ? high : raised;
}

// `b`, if either is NaN. That is one instruction of x86, where `min` is three.
float Lesser(float a, float b)
{
    return a < b ? a : b;
}

float Greater(float a, float b)
{
    return a > b ? a : b;
}

// Negates x if the top bit of `sign` is set.
float FlipSign(float x, uint sign)
{
    return asfloat(asuint(x) ^ (sign & 0x80000000u));
}
