"""Writes the published weights as the ONNX files that transformers.js loads, in floats and in int8.

Usage: to-onnx.py <folder with config.json, tokenizer.json and model.safetensors>
"""

import json
import sys
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic
from safetensors.numpy import load_file

folder = Path(sys.argv[1])
config = json.loads((folder / "config.json").read_text())
weights = load_file(folder / "model.safetensors")
width = config["hidden_size"]
heads = config["num_attention_heads"]
nodes = []
constants = []


def constant(value, dtype=np.float32):
    name = f"constant{len(constants)}"
    constants.append(numpy_helper.from_array(np.array(value, dtype, order="C"), name))
    return name


def op(kind, *inputs, **attributes):
    name = f"node{len(nodes)}"
    nodes.append(helper.make_node(kind, inputs, [name], name, **attributes))
    return name


def dense(states, name):
    product = op("MatMul", states, constant(weights[f"{name}.weight"].T))
    return op("Add", product, constant(weights[f"{name}.bias"]))


def add_and_norm(states, change, name):
    scale, bias = (constant(weights[f"{name}.LayerNorm.{part}"]) for part in ("weight", "bias"))
    total = op("Add", change, states)
    return op("LayerNormalization", total, scale, bias, epsilon=config["layer_norm_eps"])


def attention(states, mask, name):
    def by_head(part, order):
        shape = constant([0, 0, heads, width // heads], np.int64)
        return op("Transpose", op("Reshape", dense(states, f"{name}.{part}"), shape), perm=order)

    scores = op("MatMul", by_head("query", [0, 2, 1, 3]), by_head("key", [0, 2, 3, 1]))
    damped = op("Div", scores, constant((width // heads) ** 0.5))
    shares = op("Softmax", op("Add", damped, mask), axis=-1)
    mixed = op("MatMul", shares, by_head("value", [0, 2, 1, 3]))
    merged = op("Transpose", mixed, perm=[0, 2, 1, 3])
    return op("Reshape", merged, constant([0, 0, width], np.int64))


def gelu(states):
    share = op("Add", op("Erf", op("Div", states, constant(2**0.5))), constant(1))
    return op("Mul", op("Mul", states, share), constant(0.5))


def table(name):
    return weights[f"embeddings.{name}_embeddings.weight"]


length = op("Shape", "input_ids", start=1)
all_positions = constant(table("position") + table("token_type")[0])
positions = op("Slice", all_positions, constant([0], np.int64), length)
words = op("Gather", constant(table("word")), "input_ids")
states = add_and_norm(words, positions, "embeddings")
padding = op("Sub", constant(1), op("Cast", "attention_mask", to=TensorProto.FLOAT))
mask = op("Unsqueeze", op("Mul", padding, constant(-1e4)), constant([1, 2], np.int64))
for number in range(config["num_hidden_layers"]):
    layer = f"encoder.layer.{number}"
    attended = attention(states, mask, f"{layer}.attention.self")
    change = dense(attended, f"{layer}.attention.output.dense")
    states = add_and_norm(states, change, f"{layer}.attention.output")
    wide = gelu(dense(states, f"{layer}.intermediate.dense"))
    states = add_and_norm(states, dense(wide, f"{layer}.output.dense"), f"{layer}.output")
nodes.append(helper.make_node("Identity", [states], ["last_hidden_state"]))

describe = helper.make_tensor_value_info
names = ["input_ids", "attention_mask"]
inputs = [describe(name, TensorProto.INT64, ["texts", "tokens"]) for name in names]
output = describe("last_hidden_state", TensorProto.FLOAT, ["texts", "tokens", width])
graph = helper.make_graph(nodes, "encoder", inputs, [output], constants)
model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)

(folder / "onnx").mkdir(exist_ok=True)
onnx.save(model, folder / "onnx/model.onnx")
quantize_dynamic(
    folder / "onnx/model.onnx",
    folder / "onnx/model_quantized.onnx",
    per_channel=True,
    reduce_range=True,
    weight_type=QuantType.QInt8,
)
tokenizer = {"pad_token": "<pad>", "unk_token": "<unk>", "model_max_length": 128}
(folder / "tokenizer_config.json").write_text(json.dumps(tokenizer))
