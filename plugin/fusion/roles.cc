#include "fusion/roles.h"

#include <map>

#include "primitives/interpreter.h"

namespace tfdml::fusion {

Part part_of(std::string_view op) {
  using enum Role;
  static const auto& parts =
      *new std::map<std::string_view, Part>{{"Add", {kFormula, "AddV2"}},
                                            {"BiasAdd", {kBias, "AddV2"}},
                                            {"AddN", {kSum, "AddV2"}},
                                            {"Cast", {kCast}},
                                            {"SelectV2", {kSelect}},
                                            {"Sum", {kReduction}},
                                            {"Mean", {kMean}},
                                            {"Max", {kReduction, nullptr, Fold::kMax}},
                                            {"Any", {kReduction, nullptr, Fold::kMax}},
                                            {"Min", {kReduction, nullptr, Fold::kMin}},
                                            {"All", {kReduction, nullptr, Fold::kMin}},
                                            {"BiasAddGrad", {kChannelSum}},
                                            {"L2Loss", {kHalfSquares}},
                                            {"Reshape", {kReshape}},
                                            {"Squeeze", {kSqueeze}},
                                            {"ExpandDims", {kExpandDims}},
                                            {"Tile", {kTile}},
                                            {"BroadcastTo", {kBroadcast}},
                                            {"Fill", {kFill}},
                                            {"ZerosLike", {kZerosLike}},
                                            {"OnesLike", {kOnesLike}},
                                            {"Pack", {kPack}},
                                            {"ReadVariableOp", {kRead}},
                                            {"AssignAddVariableOp", {kUpdate, "AddV2"}},
                                            {"AssignSubVariableOp", {kUpdate, "Sub"}},
                                            {"AssignVariableOp", {kAssign}}};
  if (auto found = parts.find(op); found != parts.end()) return found->second;
  int formula = find_formula(op);
  return formula < 0 ? Part{} : Part{kFormula, fusible_formulas()[formula].name};
}

}  // namespace tfdml::fusion
