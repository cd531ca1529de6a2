#include "tf/kernel/own_ops.h"

#include "tf/abi/handles.h"

namespace tfdml::api {
TFDML_IMPORT(TF_NewOpDefinitionBuilder, void*(Text));
TFDML_IMPORT(TF_OpDefinitionBuilderAddAttr, void(void*, Text));
TFDML_IMPORT(TF_OpDefinitionBuilderAddInput, void(void*, Text));
TFDML_IMPORT(TF_OpDefinitionBuilderAddOutput, void(void*, Text));
TFDML_IMPORT(TF_OpDefinitionBuilderSetIsStateful, void(void*, bool));
TFDML_IMPORT(TF_OpDefinitionBuilderSetShapeInferenceFunction,
             void(void*, void (*)(void*, TF_Status*)));
TFDML_IMPORT(TF_ShapeInferenceContextSetUnknownShape, void(void*, TF_Status*));
TFDML_IMPORT(TF_RegisterOpDefinition, void(void*, TF_Status*));
}  // namespace tfdml::api

namespace tfdml {
namespace {

// Each list is in the syntax of TensorFlow's REGISTER_OP.
struct OwnOp {
  const char* name;
  std::vector<const char*> inputs, outputs, attributes;
  bool is_stateful = false;
};

void define_op(const OwnOp& op) {
  if (!api::TF_NewOpDefinitionBuilder.exists() ||
      !api::TF_ShapeInferenceContextSetUnknownShape.exists()) {
    return;
  }
  void* builder = api::TF_NewOpDefinitionBuilder(op.name);
  for (const char* input : op.inputs) api::TF_OpDefinitionBuilderAddInput(builder, input);
  for (const char* output : op.outputs) api::TF_OpDefinitionBuilderAddOutput(builder, output);
  for (const char* attribute : op.attributes)
    api::TF_OpDefinitionBuilderAddAttr(builder, attribute);
  api::TF_OpDefinitionBuilderSetIsStateful(builder, op.is_stateful);
  api::TF_OpDefinitionBuilderSetShapeInferenceFunction(
      builder, [](void* shapes, TF_Status* status) {
        api::TF_ShapeInferenceContextSetUnknownShape(shapes, status);
      });
  call(api::TF_RegisterOpDefinition, builder);
}

// ops/layers/attention_recipe.h says what the inputs are.
void define_attention_ops() {
  std::vector<const char*> asking{"Tin: list(type)", "N: int >= 0", "recipe: string"};
  std::vector<const char*> computing{"T: type", "Tin: list(type)", "recipe: string"};
  std::vector<const char*> with_shapes{"inputs: Tin", "shapes: N * int32"};
  define_op({"_DmlAttentionFits", with_shapes, {"fits: bool", "token: int32"}, asking});
  define_op({"_DmlAttentionShape", with_shapes, {"shape: int32"}, asking});
  define_op({"_DmlAttention", {"inputs: Tin"}, {"output: T", "statistics: float"}, computing});
  define_op({"_DmlAttentionGrad",
             {"inputs: Tin", "output: T", "statistics: float", "d_output: T"},
             {"d_query: T", "d_key: T", "d_value: T"},
             computing});
  define_op({"_DmlReserveSamples",
             {"shape: int32"},
             {"key: uint64", "counter: uint64", "alg: int32"},
             {"seed: int = 0", "seed2: int = 0"},
             true});
}

}  // namespace

void define_own_ops() {
  define_op({kFusedOp,
             {"variables: N * resource", "inputs: Tin", "sizes: M * int32"},
             {"outputs: Tout"},
             {"N: int >= 0", "M: int >= 0", "Tin: list(type) >= 0", "Tout: list(type) >= 0",
              "program: string"},
             true});
  define_op({kSummedProduct,
             {"x: T", "y: T"},
             {"output: T"},
             {"T: type", "equation: string", "product: string", "adj_x: bool", "adj_y: bool",
              "axes: list(int)"}});
  define_op({kUpdateIf,
             {"variable: resource", "value: dtype", "conditions: N * bool"},
             {},
             {"dtype: type", "update: string", "N: int", "when: list(bool)"},
             true});
  define_op({kAwaitChecks, {}, {}, {}, true});
  define_op({kCountTrip, {}, {}, {"op: string"}, true});
  define_op({kReceiveVariant, {"variant: variant"}, {}, {}, true});
  define_op({kBroadcastShape,
             {"inputs: Tin"},
             {"shape: int32"},
             {"Tin: list(type)", "base: list(int)", "products: list(string)"}});
  define_op({kRoundToFloat8, {"x: T"}, {"y: T"}, {"T: type", "format: type"}});
  define_attention_ops();
  std::vector<const char*> layer{"x: T",      "mask: bool",          "h: T",   "c: T",
                                 "kernel: T", "recurrent_kernel: T", "bias: T"};
  std::vector<const char*> cells{"T: type", "is_lstm: bool", "first_reversed: int"};
  define_op({"_DmlRecurrent", layer, {"outputs: T", "state: T", "states: T", "gates: T"}, cells});
  define_op({"_DmlRecurrentInference",
             layer,
             {"outputs: T", "state: T"},
             {"T: type", "is_lstm: bool", "first_reversed: int", "keeps_outputs: bool"}});
  layer.insert(layer.end(), {"outputs: T", "states: T", "gates: T", "d_outputs: T", "d_state: T"});
  define_op({"_DmlRecurrentGrad",
             layer,
             {"d_x: T", "d_h: T", "d_c: T", "d_kernel: T", "d_recurrent_kernel: T", "d_bias: T"},
             cells});
}

}  // namespace tfdml
