// Shapes repeat from step to step, so the fallback remembers what it worked out from them.
#pragma once

#include <optional>
#include <string>

#include "tf/fallback/host_ops.h"

namespace tfdml {

class Context;

// One call of a pure op. It remembers nothing unless all its tensors are small and on the host.
class ShapeMemo {
 public:
  explicit ShapeMemo(Context& context);

  // Gives the call its outputs, if the node has met these inputs before.
  bool try_recall();
  void remember(std::span<const HostValue> outputs);

 private:
  Context& context_;
  std::optional<std::string> key_;
};

}  // namespace tfdml
