#define GROUP_SIZE 64

uint limit;
cbuffer Counts { uint primeCount; };

StructuredBuffer<uint> Primes;
AppendStructuredBuffer<uint> Found;
RWByteAddressBuffer Arguments;

bool IsPrime(uint n)
{
    for (uint divisor = 2; divisor * divisor <= n; divisor++)
        if (n % divisor == 0)
            return false;
    return n >= 2;
}

[numthreads(GROUP_SIZE, 1, 1)]
void FindPrimes(uint n : SV_DispatchThreadID)
{
    if (n < limit && IsPrime(n))
        Found.Append(n);
}

[numthreads(1, 1, 1)]
void CountGroups()
{
    Arguments.Store3(0, uint3((primeCount + GROUP_SIZE - 1) / GROUP_SIZE, 1, 1));
}

[numthreads(GROUP_SIZE, 1, 1)]
void FindTwins(uint index : SV_DispatchThreadID)
{
    if (index < primeCount && IsPrime(Primes[index] + 2))
        Found.Append(Primes[index]);
}
