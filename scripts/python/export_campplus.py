"""Writes models/campplus.onnx: the CAM++ graph, with its weights left in the makers' checkpoint.

The checkpoint is an uncompressed zip, so each tensor can be named by its offset in that file.
Needs torch, onnx, onnxruntime and speakerlab. Users of Earmark need none of them.

    export ORT_DISABLE_TELEMETRY=1
    python scripts/python/export_campplus.py PATH/campplus_cn_en_common.pt models/campplus.onnx
"""

import io
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch
from speakerlab.models.campplus.DTDNN import CAMPPlus

BINS = 80


def export(model: torch.nn.Module) -> onnx.ModelProto:
    buffer = io.BytesIO()
    torch.onnx.export(
        model,
        (torch.zeros(1, 250, BINS),),
        buffer,
        input_names=["features"],
        output_names=["embedding"],
        dynamic_axes={"features": {1: "frames"}},
        opset_version=17,
        # Folding would change the tensors, and they would no longer be in the checkpoint.
        do_constant_folding=False,
        dynamo=False,
    )
    return onnx.load_from_string(buffer.getvalue())


def point_at_checkpoint(graph: onnx.GraphProto, checkpoint: Path) -> None:
    stored = checkpoint.read_bytes()
    for tensor in graph.initializer:
        offset = stored.index(tensor.raw_data)
        onnx.external_data_helper.set_external_data(tensor, checkpoint.name, offset, len(tensor.raw_data))
        tensor.ClearField("raw_data")
    for node in graph.node:
        node.ClearField("doc_string")
        node.ClearField("name")


def check(model: torch.nn.Module, graph: bytes, checkpoint: Path) -> None:
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry(
        "session.model_external_initializers_file_folder_path", str(checkpoint.parent)
    )
    session = onnxruntime.InferenceSession(graph, options)
    for frames in (20, 60, 199, 200, 201, 800, 2000):
        features = torch.randn(1, frames, BINS)
        expected = model(features)[0].detach().numpy()
        found = session.run(None, {"features": features.numpy()})[0][0]
        cosine = expected @ found / np.linalg.norm(expected) / np.linalg.norm(found)
        print(f"{frames} frames: cosine to PyTorch {cosine:.6f}")
        if not cosine > 0.9999:
            sys.exit("the graph does not match the checkpoint's model")


def main(checkpoint: Path, output: Path) -> None:
    model = CAMPPlus(feat_dim=BINS, embedding_size=192).eval()
    model.load_state_dict(torch.load(checkpoint, map_location="cpu", weights_only=True))
    exported = export(model)
    point_at_checkpoint(exported.graph, checkpoint)
    graph = exported.SerializeToString()
    check(model, graph, checkpoint)
    output.write_bytes(graph)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
