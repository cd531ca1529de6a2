// Carries what the host knows of indices and labels through a fused op: see tf/kernel/bounds.h.
#pragma once

#include "fusion/program/program.h"
#include "tf/kernel/context.h"

namespace tfdml::fusion {

class ProgramBounds {
 public:
  // Before any input is overwritten.
  ProgramBounds(Context& context, const Program& program);

  // The steps that divide integers by what may be zero.
  std::vector<int> unsafe_divisions() const;
  void note_for_outputs() const;

 private:
  Context& context_;
  const Program& program_;
  std::vector<Bounds> bounds_;  // Of each step. Empty for a program that needs none.
};

}  // namespace tfdml::fusion
