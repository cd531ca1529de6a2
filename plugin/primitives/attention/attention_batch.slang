// Where one attention of a batch lies in each tensor.
#pragma once

#include "primitives/attention/attention_parameters.h"

int4 batch_position(AttentionBatch batch, uint index) {
  int4 position;
  [ForceUnroll] for (int i = 0; i < 3; i++) position[i] = int(batch.sizes[i].take(index));
  position.w = int(index);
  return position;
}

int batch_offset(AttentionLayout layout, int4 position) {
  int4 terms = layout.batch * position;
  return terms.x + terms.y + terms.z + terms.w;
}
