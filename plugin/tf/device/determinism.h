#pragma once

namespace tfdml {

// Makes tuning give way to tf.config.experimental.enable_op_determinism().
void follow_op_determinism();

}  // namespace tfdml
