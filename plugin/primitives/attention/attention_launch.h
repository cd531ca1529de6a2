// Runs attention in a given form.
#pragma once

#include <string>

#include "primitives/attention/attention.h"

namespace tfdml {

// As tools/shaders/families/attention.py has them.
struct AttentionForm {
  std::string name;
  int64_t side;   // Of the square of scores that a group works on.
  int64_t width;  // Of the slice of a result that it keeps.
};

void run_forward(Device& device, const AttentionForm& form, const Attention& problem,
                 const View& output, const View& statistics);
void run_backward(Device& device, const AttentionForm& form, const Attention& problem,
                  const View& output, const View& statistics, const View& d_output,
                  const AttentionGradients& gradients);

}  // namespace tfdml
