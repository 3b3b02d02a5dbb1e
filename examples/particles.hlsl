// A fountain of sparks. Each frame consumes the living sparks and appends those that survive. Their
// number never leaves the device: it is copied from the hidden counter into an indirect dispatch.

#include "splat.hlsli"

#define GROUP 64

struct Spark
{
    uint   id;
    float3 position;
    float3 velocity;
    float  life;        // in seconds
};

ConsumeStructuredBuffer<Spark> Sparks;
AppendStructuredBuffer<Spark>  NextSparks;
StructuredBuffer<uint>         Count;       // of Sparks
RWStructuredBuffer<uint3>      Groups;

uint sparksPerFrame;

static const float TIME_STEP = 1.0 / 60.0;
static const float LONGEST_LIFE = 2.5;
static const float FLOOR = -0.8;

[numthreads(1, 1, 1)]
void CountGroups()
{
    Groups[0] = uint3((Count[0] + GROUP - 1) / GROUP, 1, 1);
}

[numthreads(GROUP, 1, 1)]
void Move(uint id : SV_DispatchThreadID)
{
    if (id >= Count[0])
        return;

    Spark spark = Sparks.Consume();
    spark.velocity.y -= 4.0 * TIME_STEP;
    spark.position += spark.velocity * TIME_STEP;
    if (spark.position.y < FLOOR)
    {
        spark.position.y = 2.0 * FLOOR - spark.position.y;
        spark.velocity.y *= -0.4;
    }
    spark.life -= TIME_STEP;
    if (spark.life <= 0.0)
        return;

    NextSparks.Append(spark);
    float heat = spark.life / LONGEST_LIFE;
    float3 colour = pow(heat, float3(0.7, 2.0, 4.0)) * float3(1.0, 0.7, 0.5);
    Splat(Orbit(0.0, 0.25, 3.6), spark.position, 0.9 * colour);
}

// Five jets turn around the middle.
[numthreads(GROUP, 1, 1)]
void Emit(uint id : SV_DispatchThreadID)
{
    if (id >= sparksPerFrame)
        return;

    Spark spark;
    spark.id = iFrame * sparksPerFrame + id;
    uint seed = Hash(spark.id);
    float angle = 2.0 * PI * (id % 5) / 5.0 + 1.5 * TIME_STEP * iFrame + 0.35 * Random(seed);
    float spread = 0.45 + 0.25 * Random(seed);
    spark.velocity = float3(spread * cos(angle), 3.2 + 0.5 * Random(seed), spread * sin(angle));
    spark.position = float3(0.0, FLOOR, 0.0) + TIME_STEP * Random(seed) * spark.velocity;
    spark.life = LONGEST_LIFE * sqrt(sqrt(Random(seed)));
    NextSparks.Append(spark);
}
