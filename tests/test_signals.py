"""Signal processing stays on the GPU, gradients and all, and gives the CPU's values."""

import keras
import numpy as np
import pytest
import tensorflow as tf

from tests.counting import counting
from tests.overrides import no_fallback

pytestmark = pytest.mark.usefixtures("gpu")
signal = tf.signal


def spectral_loss(wave):
    sizes = [tf.abs(signal.stft(wave, length, length // 4)) for length in (64, 100)]
    return tf.add_n([tf.norm(size) + tf.reduce_mean(tf.math.log1p(size)) for size in sizes])


def masked_and_inverted(wave):
    spectrum = signal.stft(wave, 62, 31, fft_length=62)
    masked = tf.cast(tf.abs(spectrum) ** 0.5, tf.complex64) * tf.exp(
        tf.complex(0.0, tf.math.angle(spectrum + 1j))
    )
    return signal.inverse_stft(masked, 62, 31, 62, signal.inverse_stft_window_fn(31))


def cepstrum(wave):
    bank = signal.linear_to_mel_weight_matrix(12, 33, 8000, 80.0, 3800.0)
    mel = tf.tensordot(tf.abs(signal.stft(wave, 64, 32, pad_end=True)), bank, 1)
    return signal.mfccs_from_log_mel_spectrograms(tf.math.log(mel + 1e-3))


def fourier_layer(wave):
    spectrum = signal.rfft2d(tf.reshape(wave, [2, 3, 10, 20]))
    mixed = tf.einsum("bixy,oixy->boxy", spectrum, tf.math.conj(spectrum))
    return signal.irfft2d(mixed / tf.reduce_mean(spectrum * tf.math.conj(spectrum)))


def volume(wave):
    spectrum = signal.fftshift(signal.fft3d(tf.cast(tf.reshape(wave, [10, 8, 15]), tf.complex64)))
    return tf.math.imag(signal.ifft2d(tf.gather(spectrum, [1, 1, 4]) ** 2))


PROGRAMS = {
    "spectral loss": spectral_loss,
    "masked and inverted": masked_and_inverted,
    "cepstrum": cepstrum,
    "fourier layer": fourier_layer,
    "volume": volume,
    "cosine transform": lambda wave: signal.idct(signal.dct(wave, norm="ortho") ** 2),
    "keras mel": lambda wave: keras.layers.MelSpectrogram(128, 64, num_mel_bins=8)(wave),
    "keras stft": lambda wave: keras.ops.istft(keras.ops.stft(wave, 48, 16, 64), 48, 16, 64),
}


@pytest.mark.parametrize("traced", [False, True], ids=["eager", "graph"])
@pytest.mark.parametrize("name", PROGRAMS)
def test_values_and_gradients(name, traced):
    def step(wave):
        with tf.GradientTape() as tape:
            tape.watch(wave)
            result = PROGRAMS[name](wave)
            loss = tf.reduce_sum(result * result)
        return result, tf.convert_to_tensor(tape.gradient(loss, wave))

    wave = np.random.default_rng(0).standard_normal((2, 600), np.float32)
    with tf.device("/CPU:0"):
        expected = step(tf.constant(wave))
    with no_fallback():
        results = (tf.function(step, autograph=False) if traced else step)(tf.constant(wave))
    for got, want in zip(results, expected, strict=True):
        np.testing.assert_allclose(got, want, rtol=0, atol=1e-4 * np.abs(want).max())


@pytest.mark.parametrize("seed", range(4))
def test_any_length_is_as_accurate_as_float32_allows(seed):
    rng = np.random.default_rng(seed)
    for length in np.exp(rng.uniform(0, 11, 12)).astype(int):
        x = rng.standard_normal((2, length, 2), np.float32).view(np.complex64)[..., 0]
        exact = np.fft.fft(x.astype(np.complex128))
        with counting() as work:
            got = signal.fft(x).numpy()
        error = np.linalg.norm(got - exact) / np.linalg.norm(exact)
        assert error < 4 * np.finfo(np.float32).eps, length
        assert not work.fallbacks
