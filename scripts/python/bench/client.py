"""A gRPC client that learns the service by reflection."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import grpc
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message_factory import GetMessageClass
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

SERVICE = "earmark.v1.Earmark"


class Client:
    def __init__(self, channel: Any) -> None:
        self._channel = channel
        self._service = DescriptorPool(ProtoReflectionDescriptorDatabase(channel)).FindServiceByName(SERVICE)

    def arguments(self, name: str) -> list[str]:
        return list(self._service.methods_by_name[name].input_type.fields_by_name)

    def __call__(self, name: str, /, **arguments: object) -> Any:
        method = self._service.methods_by_name[name]
        request = GetMessageClass(method.input_type)(**arguments).SerializeToString()
        reply = self._channel.unary_unary(f"/{SERVICE}/{name}")(request)
        return GetMessageClass(method.output_type).FromString(reply)


@contextmanager
def connect(home: Path) -> Iterator[Client]:
    options = [("grpc.default_authority", "localhost")]
    with grpc.insecure_channel(f"unix:{home}/run/earmark.sock", options) as channel:
        yield Client(channel)
