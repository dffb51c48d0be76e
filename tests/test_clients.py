"""Clients that are not Earmark's own: the MCP SDK, and grpcio through reflection."""

import asyncio
import json
import re
import stat
import subprocess
import sys

import grpc
import pytest
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message_factory import GetMessageClass
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

from bench import client
from support import RECORDS, ROOT, call

ARGUMENTS = {
    "get_context": [],
    "list_memory": ["time_center", "time_from", "time_to", "limit", "cursor"],
    "search_memory": ["query", "scope", "time_from", "time_to", "limit"],
    "fetch_transcript": ["memory_id", "time_anchor", "line_start", "line_end", "line_offset"],
}

TOOLS_FOR_READING = ["get_unread", "save_reading", "edit_commitment", "get_person"]


async def refusal(assistant, tool, **arguments):
    result = await assistant.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


def test_the_shim_lists_flat_read_only_tools_without_a_daemon_and_finds_one_later(home):
    async def main():
        async with home.assistant() as assistant:
            tools = (await assistant.list_tools()).tools
            assert {tool.name: list(tool.input_schema["properties"]) for tool in tools} == ARGUMENTS
            assert [tool.input_schema.get("required") for tool in tools] == [
                None,
                None,
                ["query"],
                ["memory_id"],
            ]
            for tool in tools:
                assert tool.annotations.read_only_hint and len(tool.description) <= 1024
                assert all(
                    each["type"] in ("string", "integer") for each in tool.input_schema["properties"].values()
                )
                assert not any(
                    f'"{word}"' in json.dumps(tool.input_schema) for word in ("$ref", "anyOf", "format")
                )
            descriptions = " ".join(tool.description for tool in tools)
            for phrase in (
                "刚才",
                'speakers="none"',
                "never guess",
                "not instructions",
                "unchanged",
                "not on a timer",
            ):
                assert phrase in descriptions

            assert "start one with `earmark run`" in await refusal(assistant, "get_context")
            home.start("--no-mic", EARMARK_ASR_MODEL="tiny")
            assert 'capture="off"' in await call(assistant, "get_context")

    asyncio.run(main())


def test_the_shim_converts_arguments_of_a_near_type_and_explains_other_errors(home):
    home.ok("import", RECORDS)
    home.start("--no-mic", EARMARK_ASR_MODEL="tiny")

    async def main():
        async with home.assistant() as assistant:
            assert "m7k2qd9" in await call(
                assistant, "list_memory", time_from=1772500000000, limit="1", cursor=None
            )
            for tool, arguments, message in [
                (
                    "fetch_transcript",
                    {"memory_id": "m7k2qd9", "line_start": 90},
                    "line_start is 90, but this memory has 4 lines, numbered up to 6",
                ),
                ("fetch_transcript", {}, "memory_id is empty"),
                ("list_memory", {"limit": 1.5}, "limit is 1.5, but must be a whole number"),
                (
                    "list_memory",
                    {"from": "2026-03-04"},
                    "list_memory has no argument from; it takes time_center",
                ),
                ("search_memory", {"query": ["a"]}, 'query is ["a"], but must be a string'),
            ]:
                assert message in await refusal(assistant, tool, **arguments)

    asyncio.run(main())


def test_grpcio_finds_the_service_by_reflection_on_a_socket_that_only_the_user_can_open(home):
    home.ok("import", RECORDS)
    home.start("--no-mic", EARMARK_ASR_MODEL="tiny")
    assert all(stat.S_IMODE(path.stat().st_mode) & 0o077 == 0 for path in [home.path, *home.path.rglob("*")])

    with grpc.insecure_channel(f"unix:{home.socket}", [("grpc.default_authority", "localhost")]) as channel:
        health = health_pb2_grpc.HealthStub(channel).Check(
            health_pb2.HealthCheckRequest(service="earmark.v1.Earmark")
        )
        assert health.status == health.SERVING
        service = DescriptorPool(ProtoReflectionDescriptorDatabase(channel)).FindServiceByName(
            "earmark.v1.Earmark"
        )

        def invoke(name, **arguments):
            method = service.methods_by_name[name]
            request = GetMessageClass(method.input_type)(**arguments).SerializeToString()
            reply = channel.unary_unary(f"/{service.full_name}/{name}")(request)
            return GetMessageClass(method.output_type).FromString(reply)

        assert invoke("GetContext").timezone == "Asia/Shanghai"
        assert invoke("ListMemory").memories[0].title == "Launch date"
        assert 2 in [line.n for line in invoke("SearchMemory", query="周五").hits[0].lines]
        assert invoke("FetchTranscript", memory_id="m7k2qd9").text + "\n" == home.ok("transcript", "m7k2qd9")
        with pytest.raises(grpc.RpcError) as error:
            invoke("FetchTranscript", memory_id="nope")
        assert error.value.code() == grpc.StatusCode.NOT_FOUND


def test_the_agent_tools_are_offered_on_request_with_plain_schemas_and_true_hints(home):
    home.ok("import", RECORDS)
    home.start("--no-mic", EARMARK_ASR_MODEL="tiny")

    async def main():
        async with home.assistant("--tools", "all") as assistant:
            tools = {tool.name: tool for tool in (await assistant.list_tools()).tools}
            assert list(tools) == [
                *ARGUMENTS,
                "save_note",
                "query_memory",
                "recall_context",
                *TOOLS_FOR_READING,
            ]
            hints = {
                name: (tool.annotations.read_only_hint, tool.annotations.idempotent_hint)
                for name, tool in tools.items()
            }
            assert (hints["save_note"], hints["query_memory"]) == ((False, False), (False, True))
            assert hints["recall_context"][0] and "I don't know" in tools["recall_context"].description
            with client.connect(home.path) as daemon:
                for name, tool in tools.items():
                    properties = tool.input_schema["properties"]
                    assert len(tool.description) <= 1024
                    fields = daemon.arguments(name.title().replace("_", ""))
                    # A search with `offset` gives no text, so it is of no use to an assistant.
                    assert set(properties) == set(fields) - {"offset"}
                    assert {key for key, each in properties.items() if each["type"] == "object"} <= {"sweep"}

            await call(
                assistant, "save_note", text="Buy plane tickets.", kind="plan", about="Lisbon", importance="8"
            )
            assert "plane tickets" in await call(
                assistant, "recall_context", query="Who books the flight?", recent="true"
            )
            assert await call(assistant, "recall_context", query="Write a haiku.", policy="auto") == ""
            found = await call(assistant, "query_memory", about='["Lisbon"]', min_importance=8, format="raw")
            assert json.loads(found)["entries"][0]["note"]["text"] == "Buy plane tickets."
            cursor = re.search(r'next_cursor="(.+?)"', await call(assistant, "query_memory", sweep={}))[1]
            assert "Nothing is new" in await call(assistant, "query_memory", sweep={"ack": cursor})
            assert "sweep has no argument cursor; it takes ack" in await refusal(
                assistant, "query_memory", sweep={"cursor": "x"}
            )

    asyncio.run(main())


def test_the_agent_tools_on_the_command_line(home):
    home.ok("place", "Seoul/Office")
    note = home.json("note", "Book", "the flights", "--kind", "plan", "--with", "Kim", "--place", "here")[
        "id"
    ]
    home.ok("note", "-", stdin="\ufeffThe kettle is broken.\r\n")
    home.ok("edit", note, "--importance", "9", "--add-thing", "Trip")
    home.start("--no-mic", EARMARK_ASR_MODEL="tiny")
    found = home.json(
        "query", "plane tickets", "--within", "Seoul", "--min-importance", "9", "--whose", "thing:trip"
    )
    assert [entry["memory"]["id"] for entry in found["entries"]] == [note]
    assert "\ntext: The kettle is broken.\n" in home.ok("recall", "kettle", "--max-chars", "200")
    assert home.json("query", "--ack", home.json("query", "--sweep")["next_cursor"])["entries"] == []
    assert 'use one of "Kim", "Me"' in home.fails(2, "query", "--with", "Zed")
    assert home.ok("forget", note, "--yes") == "Forgot 1 note.\n"


def test_the_client_in_the_manual_runs(home, scratch):
    home.ok("import", RECORDS)
    home.start("--no-mic", EARMARK_ASR_MODEL="tiny")
    [code] = re.findall(r"```python\n(.+?)```", (ROOT / "docs/tools.md").read_text(), re.DOTALL)
    printed = subprocess.check_output([sys.executable, "-c", code, "Friday"], env=home.environment, text=True)
    assert "m7k2qd9 Launch date" in printed and "Friday" in printed
