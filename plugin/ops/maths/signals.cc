// The parts of complex numbers, and Fourier transforms.
#include "ops/kernel.h"
#include "ops/maths/map_op.h"
#include "primitives/signals/complex.h"
#include "primitives/signals/fft.h"

namespace tfdml::ops {
namespace {

template <int kAxes, bool kInverse>
void fourier_transform(Context& context) {
  const View& input = context.input(0);
  require(input.rank() >= kAxes);
  Dims shape = input.shape, lengths(shape.end() - kAxes, shape.end());
  if (context.input_count() > 1) {
    lengths = context.vector(1);
    require(lengths.size() == kAxes);
    Dims spectrum = lengths;
    spectrum.back() = spectrum.back() / 2 + 1;
    for (int i = 0; i < kAxes; ++i) {
      int64_t& size = shape[input.rank() - kAxes + i];
      require(lengths[i] > 0 && size >= (kInverse ? spectrum : lengths)[i]);
      size = (kInverse ? lengths : spectrum)[i];
    }
  }
  fft(context.device, input, lengths, kInverse, context.output(0, shape));
}

}  // namespace

void fft_1d(Context& context) { fourier_transform<1, false>(context); }
void fft_2d(Context& context) { fourier_transform<2, false>(context); }
void fft_3d(Context& context) { fourier_transform<3, false>(context); }
void inverse_fft_1d(Context& context) { fourier_transform<1, true>(context); }
void inverse_fft_2d(Context& context) { fourier_transform<2, true>(context); }
void inverse_fft_3d(Context& context) { fourier_transform<3, true>(context); }

void complex_map(Context& context) { map_op(context, {}); }

}  // namespace tfdml::ops
