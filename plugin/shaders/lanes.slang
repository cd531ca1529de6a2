// One channel a thread, or four. Variants: lanes, and WIDE if that is four.
#pragma once

#ifdef FLOAT64
typealias Accumulator = Float64;
#else
typealias Accumulator = Float32;
#endif
typealias Lanes = vector<Accumulator.Value, lanes>;

#if WIDE
#define LOAD(tensor, index) to_vector(tensor().load4(index))
#define STORE(tensor, index, values) tensor().store4(index, to_array(values))
#else
#define LOAD(tensor, index) Lanes(tensor().load(index))
#define STORE(tensor, index, values) tensor().store(index, (values).x)
#endif
