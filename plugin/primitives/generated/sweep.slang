// The template of fused elementwise work and reductions. sweep_kernel.cc fills its hole.

#include "primitives/generated/sweep_parameters.h"

PARAMETERS(SweepParameters);

#include "template.slang"

void run(uint group, uint local) { kept = group + local; }

[shader("compute")]
[numthreads(kSweepGroupSize, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  keep_alive();
  run(launch.first_group + group.x, local);
}
