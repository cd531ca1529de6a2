"""With op determinism on, two processes agree bit for bit."""

import re

PROGRAM = """
    import hashlib
    import keras, numpy as np, tensorflow as tf, tensorflow_directml
    from keras import layers

    keras.utils.set_random_seed(0)
    tf.config.experimental.enable_op_determinism()
    tokens = np.random.randint(0, 7, (96, 8, 8))  # Every row of the table is hit many times.
    model = keras.Sequential([
        layers.Embedding(7, 6),
        layers.GaussianNoise(0.1),
        layers.Conv2D(8, 3, padding="same"),
        layers.BatchNormalization(),
        layers.MaxPooling2D(3, 2),
        layers.UpSampling2D(interpolation="bilinear"),
        layers.DepthwiseConv2D(3, activation="tanh"),
        layers.Flatten(),
        layers.Dropout(0.2),
        layers.Dense(4, activation="softmax"),
    ])
    model.compile("adam", "sparse_categorical_crossentropy")
    model.fit(tokens, tokens[:, 0, 0] % 4, epochs=1, verbose=0)
    results = [*model.get_weights(), tf.random.normal([99]).numpy()]
    assert all(np.isfinite(result).all() for result in results)
    assert tensorflow_directml.stats().dispatches > 100
    print(hashlib.sha256(b"".join(result.tobytes() for result in results)).hexdigest())
"""


def test_two_runs_give_the_same_bits(run_python):
    def digest(**variables):
        return re.search("[0-9a-f]{64}", run_python(PROGRAM, **variables).stdout)[0]

    first = digest()
    # How work is cut into submissions follows measured times, so it must not change a result.
    second = digest(TF_DIRECTML_SUBMIT_BUDGET_MS="1")
    assert first == second


def test_a_draw_without_a_seed_is_refused_as_on_the_cpu(run_python):
    run_python(
        """
        import pytest, tensorflow as tf
        tf.config.experimental.enable_op_determinism()
        for dtype in (tf.float32, tf.float64):
            with pytest.raises(tf.errors.InvalidArgumentError, match="must have a seed"):
                tf.raw_ops.RandomUniform(shape=[2], dtype=dtype)
        """
    )
