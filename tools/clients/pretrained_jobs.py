"""The jobs of pretrained.py. As a program, it runs one and prints the outcome as JSON."""

import functools
import json
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow_directml

GPT2, T5 = "distilbert/distilgpt2", "google-t5/t5-small"
WHISPER = "openai/whisper-tiny"
PROMPT = "The old lighthouse keeper climbed the stairs and"
TO_TRANSLATE = (
    "translate English to German: The old keeper climbed the stairs of the lighthouse every "
    "evening, lit the lamp, and watched the ships go by until the morning came."
)
FEW, MANY = 4, 16


def timed(generate: Callable[[int], Any]) -> dict[str, Any]:
    """The cost of a token is the difference between two lengths, each of which has run before."""
    costs = []
    for count in (FEW, MANY):
        generate(count)
        start, readbacks = time.perf_counter(), tensorflow_directml.stats().readbacks
        tokens = np.ravel(generate(count)).tolist()
        costs.append(
            [time.perf_counter() - start, tensorflow_directml.stats().readbacks - readbacks]
        )
    seconds, waits = np.subtract(costs[1], costs[0]) / (MANY - FEW)
    return {"tokens": tokens, "tokens_a_second": 1 / seconds, "readbacks_a_token": waits}


def keras_hub_model() -> tuple[Any, Any]:
    """With the prompt's token ids."""
    import keras_hub

    model = keras_hub.models.GPT2CausalLM.from_preset(f"hf://{GPT2}")
    prompt = np.array(model.preprocessor.tokenizer(PROMPT), "int32")
    model.preprocessor = None
    return model, prompt


def with_keras_hub() -> dict[str, Any]:
    model, prompt = keras_hub_model()
    model.compile(sampler="greedy")

    def generate(count: int) -> Any:
        ids = np.pad(prompt, (0, count))[None]
        given = {"token_ids": ids, "padding_mask": np.arange(ids.size)[None] < prompt.size}
        return model.generate(given, stop_token_ids=[50256])["token_ids"]

    return timed(generate)


def with_transformers(name: str, kind: str, prompt: str, compiled: bool) -> dict[str, Any]:
    import tensorflow as tf
    import transformers

    model = getattr(transformers, kind).from_pretrained(name)
    given = transformers.AutoTokenizer.from_pretrained(name)(prompt, return_tensors="tf")
    generate = tf.function(model.generate, jit_compile=True) if compiled else model.generate
    return timed(lambda count: generate(**given, max_new_tokens=count, do_sample=False))


def lora() -> dict[str, Any]:
    import keras

    model, prompt = keras_hub_model()
    for layer in model._flatten_layers():
        if isinstance(layer, keras.layers.Dropout):
            layer.rate = 0
    keras.utils.set_random_seed(0)
    model.backbone.enable_lora(4, ["query", "value"])
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    model.compile(keras.optimizers.Adam(1e-3), loss, weighted_metrics=None)
    given = {"token_ids": prompt[None, :-1], "padding_mask": np.ones((1, prompt.size - 1), bool)}
    losses = [
        model.train_on_batch(given, prompt[None, 1:], return_dict=True)["loss"] for _ in range(5)
    ]
    if not losses[-1] < losses[0]:
        raise RuntimeError(f"the loss did not fall: {losses}")
    return {"losses": losses}


def in_int8() -> dict[str, Any]:
    """A sample of the centred logits for the prompt, before and after quantising."""
    model, prompt = keras_hub_model()
    # The tokenizer hashes its strings with int64 products, which are no part of the model.
    before = tensorflow_directml.stats().fallbacks
    given = {"token_ids": prompt[None], "padding_mask": np.ones((1, prompt.size), bool)}

    def predicted() -> Any:
        model.compile()
        logits = model.predict_on_batch(given)
        return (logits - logits.mean(-1, keepdims=True))[..., ::50].tolist()

    outcome = {"float32": predicted()}
    model.quantize("int8")
    outcome["int8"] = predicted()
    after = tensorflow_directml.stats().fallbacks
    return {**outcome, "fallbacks": [op for op in after if after[op] != before.get(op)]}


def sung_vowels(rate: int) -> Any:
    """Three seconds of a gliding tone, whose harmonics pass through two moving formants."""
    seconds = np.arange(3 * rate) / rate
    pitch = 130 + 25 * np.sin(4 * seconds)
    harmonics = np.arange(1, 30)[:, None]
    formants = (550 + 250 * np.sin(7 * seconds), 1600 + 700 * np.cos(5 * seconds))
    gains = sum(np.exp(-(((harmonics * pitch - each) / 150) ** 2)) for each in formants)
    wave = np.sum(gains * np.sin(2 * np.pi * harmonics * np.cumsum(pitch) / rate), axis=0)
    return (0.1 * wave * np.sin(5 * seconds) ** 2).astype(np.float32)


def whisper() -> dict[str, Any]:
    """From the waveform: transformers would make the spectrogram with NumPy."""
    import tensorflow as tf
    import transformers

    model = transformers.TFWhisperForConditionalGeneration.from_pretrained(WHISPER)
    front = transformers.WhisperFeatureExtractor.from_pretrained(WHISPER)
    wave = sung_vowels(front.sampling_rate)

    def spectrogram(wave: Any) -> Any:
        wave = tf.pad(wave, [[0, front.n_samples - wave.shape[0]]])
        wave = tf.pad(wave, [[front.n_fft // 2] * 2], "REFLECT")
        spectra = tf.signal.stft(wave, front.n_fft, front.hop_length, front.n_fft)[:-1]
        mel = tf.abs(spectra) ** 2 @ front.mel_filters.astype(np.float32)
        level = tf.math.log(tf.maximum(mel, 1e-10)) / np.log(10)
        return tf.transpose(tf.maximum(level, tf.reduce_max(level) - 8) / 4 + 1)[None]

    features = tf.function(spectrogram)(tf.constant(wave))
    theirs = front(wave, sampling_rate=front.sampling_rate, return_tensors="np").input_features
    np.testing.assert_allclose(features, theirs, atol=1e-3)
    result = model.generate(
        features, max_new_tokens=FEW * 2, return_dict_in_generate=True, output_scores=True
    )
    return {
        "tokens": np.ravel(result.sequences).tolist(),
        "scores": [np.sort(np.ravel(step))[-1].item() for step in result.scores],
        "fallbacks": list(tensorflow_directml.stats().fallbacks),
    }


JOBS: dict[str, Callable[[], dict[str, Any]]] = {
    "keras-hub": with_keras_hub,
    "lora": lora,
    "int8": in_int8,
    "whisper": whisper,
}
for _name, _job in {
    "gpt2": (GPT2, "TFAutoModelForCausalLM", PROMPT),
    "t5": (T5, "TFAutoModelForSeq2SeqLM", TO_TRANSLATE),
}.items():
    JOBS[f"transformers-{_name}"] = functools.partial(with_transformers, *_job, False)
    JOBS[f"transformers-{_name}-compiled"] = functools.partial(with_transformers, *_job, True)

if __name__ == "__main__":
    print(json.dumps({**JOBS[sys.argv[1]](), "dispatches": tensorflow_directml.stats().dispatches}))
