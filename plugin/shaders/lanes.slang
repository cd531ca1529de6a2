// One channel a thread, or four. Variants: lanes, and WIDE if that is four.
#pragma once

typealias Lanes = vector<float, lanes>;

#if WIDE
#define LOAD(tensor, index) to_vector(tensor().load4(index))
#define STORE(tensor, index, values) tensor().store4(index, to_array(values))
#else
#define LOAD(tensor, index) Lanes(tensor().load(index))
#define STORE(tensor, index, values) tensor().store(index, (values).x)
#endif
