// What every template gives the code that fills its holes. Its parameters end in `words`.
#pragma once

uint parameter(uint i) { return p.words[i / 4][i % 4]; }
uint tensor_offset(uint slot) { return launch.offsets[slot / 4][slot % 4]; }
uint fault_code() { return launch.fault_code; }
uint flag_offset() { return launch.flag_offset; }

// main() calls this, so that those are compiled. The call is dropped as the template is cut up.
#if TEMPLATE
groupshared uint kept;
void keep_alive() { kept = parameter(kept) + tensor_offset(kept) + fault_code() + flag_offset(); }
#else
void keep_alive() {}
#endif
