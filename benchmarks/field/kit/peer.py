"""The same work in PyTorch. `peer.py SIZE NAME PRECISION eager|compiled` answers as ours does."""

import json
import sys
import time
from collections.abc import Callable
from typing import Any

import torch
from torch import nn
from torch.nn import functional
from workloads import SIZES

DEVICE = torch.accelerator.current_accelerator() if hasattr(torch, "accelerator") else None
if DEVICE is None or not getattr(torch, DEVICE.type).is_available():
    DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
Step = Callable[[], Any]
Compile = Callable[[Any], Any]


def normed(inputs: int, outputs: int, size: int, stride: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs))


class Bottleneck(nn.Module):
    def __init__(self, inputs: int, width: int, stride: int) -> None:
        super().__init__()
        self.branch = nn.Sequential(
            *(normed(inputs, width, 1, stride), nn.ReLU(inplace=True)),
            *(normed(width, width, 3), nn.ReLU(inplace=True), normed(width, 4 * width, 1)),
        )
        self.shortcut = (
            nn.Identity() if inputs == 4 * width else normed(inputs, 4 * width, 1, stride)
        )

    def forward(self, x: Any) -> Any:
        return functional.relu(self.branch(x) + self.shortcut(x))


class Block(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.projections, self.joining = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.fed = nn.Sequential(
            nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)
        )
        self.first_norm, self.second_norm = nn.LayerNorm(width), nn.LayerNorm(width)

    def forward(self, x: Any, causal: bool, cache: Any = None) -> Any:
        query, key, value = (
            self.projections(x).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        )
        if cache is not None:
            key, value = torch.cat([cache[0], key], 2), torch.cat([cache[1], value], 2)
        rate = 0.1 * self.training
        attended = functional.scaled_dot_product_attention(
            query, key, value, dropout_p=0.0 if causal else rate, is_causal=causal
        )
        x = self.first_norm(
            x + functional.dropout(self.joining(attended.transpose(1, 2).flatten(2)), rate)
        )
        return self.second_norm(x + functional.dropout(self.fed(x), rate))


class Transformer(nn.Module):
    def __init__(self, words: int, width: int, heads: int, depth: int, outputs: int) -> None:
        super().__init__()
        self.embedding = nn.Sequential(nn.Embedding(words, width), nn.LayerNorm(width))
        self.blocks = nn.ModuleList(Block(width, heads) for _ in range(depth))
        self.head = nn.Linear(width, outputs)

    def forward(self, tokens: Any, causal: bool = False, caches: Any = None) -> Any:
        x = self.embedding(tokens)
        for index, block in enumerate(self.blocks):
            x = block(x, causal, None if caches is None else caches[index])
        return self.head(x[:, 0])


class Recurrent(nn.Module):
    def __init__(self, words: int, width: int) -> None:
        super().__init__()
        self.embedding, self.head = nn.Embedding(words, width), nn.Linear(2 * width, 2)
        self.layer = nn.LSTM(width, width, batch_first=True, bidirectional=True)

    def forward(self, tokens: Any) -> Any:
        last = self.layer(self.embedding(tokens))[1][0]
        return self.head(torch.cat([last[0], last[1]], 1))


def training(model: Any, optimizer: Any, mixed: bool, compiled: Compile, *inputs: Any) -> Step:
    # Processors have no fast float16.
    half = torch.bfloat16 if DEVICE.type == "cpu" else torch.float16
    scaler = torch.amp.GradScaler(DEVICE.type, enabled=mixed and half == torch.float16)
    labels, forward = torch.zeros(len(inputs[0]), dtype=torch.int64), compiled(model)

    def step() -> float:
        optimizer.zero_grad()
        with torch.autocast(DEVICE.type, half, enabled=mixed):
            loss = functional.cross_entropy(forward(*inputs), labels)
        scaler.scale(loss).backward()
        scaler.step(optimizer)
        scaler.update()
        return float(loss.detach())

    return step


def adam(model: Any) -> Any:
    return torch.optim.Adam(model.parameters(), 1e-5, fused=True)


def resnet(mixed: bool, compiled: Compile, batch: int, side: int, width: int, blocks: Any) -> Step:
    layers, inputs = [normed(3, width, 7, 2), nn.ReLU(inplace=True), nn.MaxPool2d(3, 2, 1)], width
    for stage, count in enumerate(blocks):
        for index in range(count):
            layers.append(Bottleneck(inputs, width << stage, 2 if stage and not index else 1))
            inputs = 4 * width << stage
    model = nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(inputs, 1000))
    model = model.to(memory_format=torch.channels_last)
    images = torch.rand(batch, 3, side, side).to(memory_format=torch.channels_last)
    return training(model, torch.optim.SGD(model.parameters(), 0.01, 0.9), mixed, compiled, images)


def encoder(
    mixed: bool, compiled: Compile, batch: int, length: int, causal: bool, **sizes: int
) -> Step:
    model, tokens = Transformer(**sizes, outputs=2), torch.randint(sizes["words"], (batch, length))
    return training(model, adam(model), mixed, compiled, tokens, causal)


def lstm(mixed: bool, compiled: Compile, batch: int, length: int, words: int, width: int) -> Step:
    model = Recurrent(words, width)
    return training(model, adam(model), mixed, compiled, torch.randint(words, (batch, length)))


def decoder(mixed: bool, compiled: Compile, batch: int, length: int, **sizes: int) -> Step:
    dtype = torch.float16 if mixed else torch.float32
    model = compiled(
        Transformer(**sizes, outputs=sizes["words"]).to(dtype).eval().requires_grad_(False)
    )
    shape = (sizes["depth"], 2, batch, sizes["heads"], length, sizes["width"] // sizes["heads"])
    caches, tokens = torch.rand(shape, dtype=dtype), torch.ones(batch, 1, dtype=torch.int64)
    return lambda: model(tokens, False, caches).argmax(1).tolist()


def product(mixed: bool, compiled: Compile, side: int) -> Step:
    a, b = torch.randn(2, side, side, dtype=torch.float16 if mixed else torch.float32)
    return lambda: a @ b


def timed(step: Step) -> dict[str, Any]:
    wait = getattr(torch, DEVICE.type).synchronize
    wait()
    start = time.perf_counter()
    step()
    wait()
    return {"seconds": time.perf_counter() - start}


def described() -> dict[str, Any]:
    is_gpu = DEVICE.type != "cpu"
    return {
        "torch": torch.__version__,
        "device": getattr(torch, DEVICE.type).get_device_name() if is_gpu else "CPU",
        "cudnn_or_miopen": torch.backends.cudnn.version() if DEVICE.type == "cuda" else None,
        "tf32_products": torch.backends.cuda.matmul.allow_tf32,
        "tf32_convolutions": torch.backends.cudnn.allow_tf32,
    }


def main(size: str, name: str, precision: str, mode: str) -> None:
    torch.set_default_device(DEVICE)
    torch.backends.cudnn.benchmark = True
    sizes = dict(SIZES[size][name])
    make = {each.__name__: each for each in (resnet, encoder, lstm, decoder, product)}
    compiled = torch.compile if mode == "compiled" else lambda model: model
    step = make[sizes.pop("model")](precision == "mixed", compiled, **sizes)
    for request in map(str.strip, sys.stdin):
        for _ in range(3 if request == "warm" else 0):
            step()
        print(json.dumps(timed(step) if request == "time" else described()), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
