// A module of the functions that generated kernels call. tools/shaders/linking/library.py writes
// them, and USE_ALL, which keeps them from being dropped. This shader itself never runs.

#ifdef JOINS
#include "joins.slang"
#endif

[[vk::binding(30)]] RWByteAddressBuffer kept : register(u30);

[shader("compute")]
[numthreads(256, 1, 1)]
void main() { USE_ALL }
