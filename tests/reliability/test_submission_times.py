"""No submission comes near the time after which the operating system resets a GPU."""

import pytest
import tensorflow as tf
import tensorflow_directml

from tests.reliability import layer
from tests.reliability.forks import run


def square_product(shrink):
    x = tf.ones([4096 // shrink] * 2)
    assert (x @ x)[-1, -1] == len(x)


def skinny_product(shrink):
    depth = 30_000_000 // shrink
    product = tf.ones([2, depth]) @ tf.ones([depth, 2])
    assert float(product[1, 1]) == pytest.approx(depth, rel=1e-5)


def convolution_with_gradients(shrink):
    edge = 1024 // shrink
    image, kernel = tf.ones([1, edge, edge, 64]), tf.ones([3, 3, 64, 64])
    with tf.GradientTape() as tape:
        tape.watch([image, kernel])
        output = tf.nn.conv2d(image, kernel, 1, "SAME")
    by_image, by_kernel = tape.gradient(output, [image, kernel])
    assert output[0, 9, 9, 0] == by_image[0, 9, 9, 0] == 9 * 64
    assert by_kernel[1, 1, 0, 0] == edge * edge


def timed(work, shrink):
    layer.controls().timing = True
    work(shrink)
    assert not tensorflow_directml.stats().fallbacks
    seen = layer.controls()
    return seen.timed, seen.longest_nanoseconds / 1e9, seen.most_processor_nanoseconds / 1e9


@pytest.mark.thorough
@pytest.mark.parametrize("work", [square_product, skinny_product, convolution_with_gradients])
def test_no_submission_lasts_half_a_second(work):
    # Fills Mesa's shader cache. The process that is timed knows nothing yet of the device's speed.
    run(timed, work, 4, validate=False).result()
    count, longest, processor = run(timed, work, 1, validate=False).result()
    # Other programs inflate the first figure, but not the second.
    print(f"{count} submissions: at most {longest:.3f} s, and {processor:.3f} s of processor time")
    assert count > 1
    assert longest < 0.5
