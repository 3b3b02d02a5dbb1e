// Runs test() in two lanes out of three, and records what it returns.
RWStructuredBuffer<uint> Wrong;
static uint lane, lanes;

bool is_active(uint other) { return other % 3 != 0; }
uint value_in(uint other) { return (other * 2654435761u >> 20) + 1; }
#define FOR_ACTIVE(other) for (uint other = 0; other < lanes; other++) if (is_active(other))

uint test();

[numthreads(128, 1, 1)]
void main(uint thread : SV_GroupIndex) {
    lane = WaveGetLaneIndex();
    lanes = WaveGetLaneCount();
    Wrong[thread] = 0;
    if (is_active(lane)) Wrong[thread] = test();
}
