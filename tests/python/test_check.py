"""`tensorflow-directml check` and `ops`."""

import json

import pytest
from tensorflow_directml._cli import main, ops
from tensorflow_directml._cli.outcome import CommandError

from tests.builds.facts import stays_on_cpu
from tools.op_table import OPS

# The jobs are called directly, so that one import of TensorFlow serves every model.
CHECK_MODELS = """
    import json, pathlib, sys, zipfile
    import keras, tensorflow as tf
    from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2
    from tensorflow_directml._cli import check
    from tensorflow_directml._cli.jobs import kernels, models
    from tensorflow_directml._cli.outcome import CommandError

    folder, layers = pathlib.Path(sys.argv[1]), keras.layers
    marker = str(folder / "ran")

    def dense(*extra):
        inputs = keras.Input((3,))
        x = layers.Dense(3, activation="relu")(inputs)
        for layer in extra:
            x = layer(x)
        return keras.Model(inputs, layers.Dense(2)(x))

    for suffix in ("keras", "h5"):
        dense().save(folder / f"plain.{suffix}")
        wider = layers.UpSampling2D(interpolation="bilinear", dtype="float64")
        dense(layers.Reshape((1, 3, 1)), wider, layers.Flatten()).save(folder / f"double.{suffix}")
        telltale = lambda x, path: (open(path, "w").close(), x)[1]
        leaves_a_mark = layers.Lambda(telltale, (3,), arguments={"path": marker}, name="mark")
        dense(leaves_a_mark).save(folder / f"lambda.{suffix}")
        whole = (folder / f"plain.{suffix}").read_bytes()
        (folder / f"short.{suffix}").write_bytes(whole[: len(whole) // 2])
    pathlib.Path(marker).unlink(missing_ok=True)
    dense(lambda x: x * x + 1).save(folder / "operators.keras")
    keras.Sequential([keras.Input((4, 2)), layers.LSTM(2)]).save(folder / "lstm.keras")
    for mode in ("int8", "int4", "float8"):
        quantised = dense()
        quantised.quantize(mode)
        quantised.save(folder / f"{mode}.keras")
    dense().save_weights(folder / "only.weights.h5")

    (folder / "telltale.py").write_text(f"open({marker!r}, 'w')")
    sys.path.append(str(folder))
    config = json.loads(dense().to_json())
    named = {"module": "telltale", "class_name": "function", "config": "f"}
    config["config"]["layers"][1]["config"]["activation"] = named
    with zipfile.ZipFile(folder / "module.keras", "w") as archive:
        archive.writestr("config.json", json.dumps(config))

    module = tf.Module()
    module.weight = tf.Variable(tf.eye(3))
    factor = tf.function(lambda x: tf.linalg.svd(x @ module.weight, compute_uv=False))
    module.f = tf.function(lambda x: factor(x), input_signature=[tf.TensorSpec((3, 3))])
    tf.saved_model.save(module, str(folder / "saved"))
    graph = convert_variables_to_constants_v2(module.f.get_concrete_function()).graph.as_graph_def()
    graph.node.add(name="custom", op="SomeonesOwnOp")
    (folder / "frozen.pb").write_bytes(graph.SerializeToString())
    (folder / "short.pb").write_bytes(graph.SerializeToString()[:40])

    results = {}
    for path in [*folder.iterdir(), folder / "saved/saved_model.pb"]:
        try:
            kind, file = check.identify(path)
            (results[path.name],) = models.check(kind, str(file))
        except CommandError as error:
            results[path.name] = str(error)
    (results["ops"],) = kernels.list_ops()
    (folder / "results.json").write_text(json.dumps(results))
"""


@pytest.fixture(scope="module")
def folder(run_python, tmp_path_factory):
    folder = tmp_path_factory.mktemp("mes modèles")
    run_python(CHECK_MODELS, folder, DML_VISIBLE_DEVICES="-1")
    return folder


@pytest.fixture(scope="module")
def results(folder):
    return json.loads((folder / "results.json").read_text())


def on_host(result):
    return {(op["name"], *op["dtypes"]) for op in result["host"]}


@pytest.mark.parametrize("name", ["plain.keras", "plain.h5", "operators.keras"])
def test_a_float32_network_stays_on_the_gpu(results, name):
    assert results[name]["nodes"] > 10
    assert results[name]["host"] == results[name]["skipped_layers"] == []


@pytest.mark.parametrize("name", ["double.keras", "double.h5"])
def test_dtypes_and_gradients_count(results, name):
    assert {(f"ResizeBilinear{part}", "float64") for part in ("", "Grad")} <= on_host(results[name])
    assert ("MatMul", "float32") not in on_host(results[name])


@pytest.mark.parametrize("mode", ["int8", "int4", "float8"])
def test_quantised_layers_are_traced_as_such(results, mode):
    assert results[f"{mode}.keras"]["skipped_layers"] == []
    assert results[f"{mode}.keras"]["nodes"] > results["plain.keras"]["nodes"]


def test_a_recurrent_layer_is_traced_without_cudnn(results):
    assert results["lstm.keras"]["nodes"] > 50
    assert results["lstm.keras"]["unknown_ops"] == []


@pytest.mark.parametrize("name", ["saved", "saved_model.pb", "frozen.pb"])
def test_graphs_are_followed_into_functions_but_not_into_saving(results, name):
    assert on_host(results[name]) == {("Svd", "float32")}
    assert results[name]["unknown_ops"] == (["SomeonesOwnOp"] if name == "frozen.pb" else [])


def test_stored_code_is_left_out_and_never_run(results, folder):
    assert results["lambda.keras"]["skipped_layers"] == ["mark (Lambda)"]
    assert results["lambda.h5"]["skipped_layers"] == ["mark (Lambda)"]
    assert "(Dense)" in results["module.keras"]["skipped_layers"][0]
    assert not (folder / "ran").exists()


@pytest.mark.parametrize("name", ["short.keras", "short.h5", "short.pb"])
def test_a_file_cut_short_is_called_damaged(results, name):
    assert "damaged" in results[name]


def test_weights_alone_are_not_a_model(results):
    assert "weights" in results["only.weights.h5"]


def test_the_command_reads_a_path_with_spaces_and_accents(folder, capsys, monkeypatch):
    monkeypatch.chdir(folder)
    (folder / "tensorflow.py").write_text("open('ran', 'w')")
    assert main(["check", str(folder / "saved")]) == 0
    assert "Svd  float32  1" in capsys.readouterr().out
    assert not (folder / "ran").exists()


@pytest.mark.parametrize(
    ("name", "contents", "cause"),
    [
        ("missing.keras", None, "No such file"),
        (".", None, "no saved_model.pb"),
        ("empty.h5", b"", "empty"),
        ("notes.txt", b"text", "not a .keras, .h5, SavedModel or frozen .pb"),
        ("page.keras", b"<html>", "neither zip nor HDF5"),
        ("pointer.pb", b"version https://git-lfs.github.com/spec/v1", "git lfs pull"),
    ],
)
def test_a_wrong_file_gets_one_line(tmp_path, capsys, name, contents, cause):
    if contents is not None:
        (tmp_path / name).write_bytes(contents)
    assert main(["check", "--json", str(tmp_path / name)]) == 1
    output = capsys.readouterr()
    (line,) = output.err.splitlines()
    assert cause in line
    assert cause in json.loads(output.out)["error"]


def test_ops_agree_with_the_op_table(results):
    listed = {op["name"]: op for op in results["ops"]}
    assert len(listed) == len(results["ops"])
    for row in OPS:
        if stays_on_cpu(row.name):
            assert listed[row.name]["where"] != "shader"
        elif not row.name.startswith("_"):
            assert listed[row.name]["where"] in {op.where for op in OPS if op.name == row.name}
    assert listed["MatMul"]["dtypes"] == ["bfloat16", "complex64", "float16", "float32", "float64"]
    assert "complex128" in listed["MatMul"]["host_dtypes"]
    assert listed["Reshape"]["where"] == listed["VarHandleOp"]["where"] == "metadata"
    assert listed["Svd"]["where"] == listed["LinSpace"]["where"] == "host"


def test_ops_are_found_by_name_or_part_of_one(results):
    def names(wanted):
        return [op["name"] for op in ops.select(results["ops"], wanted)]

    assert names("conv2d") == ["Conv2D"]
    assert names("conv2d_backprop_in")[0] == "Conv2DBackpropInput"
    with pytest.raises(CommandError, match="Did you mean MatMul"):
        names("MatMull")
