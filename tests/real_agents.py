"""Agents built with real frameworks, on a loopback model, with spans kept in memory."""

import json
import os

from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from servers import Raw

# pydantic-ai would otherwise ask its makers for updates.
os.environ |= {"PYDANTIC_AI_NO_VERSION_CHECK": "1", "PYDANTIC_AI_NO_BANNER": "1"}


def shop_model(body):
    """It calls the tool that the user names, on their last word. Then it reports."""
    last = body["messages"][-1]
    message = {"role": "assistant", "content": "Anything else?"}
    offered = [tool["function"]["name"] for tool in body.get("tools", [])]
    if last["role"] == "tool":
        message["content"] = f"It is {last['content']}."
        name, arguments = "final_result", {"status": last["content"]}
    else:
        name, *_, order = last["content"].lower().rstrip(".?").split()
        arguments = {"order": order.upper()}
    if name in offered:
        function = {"name": name, "arguments": json.dumps(arguments)}
        call = {"id": f"call_{len(body['messages'])}", "type": "function"}
        message |= {"content": None, "tool_calls": [call | {"function": function}]}
    finish = "stop" if message["content"] else "tool_calls"
    choice = {"index": 0, "message": message, "finish_reason": finish}
    usage = {"prompt_tokens": 9, "completion_tokens": 3, "total_tokens": 12}
    head = {"id": "r", "object": "chat.completion", "created": 1, "model": "shop"}
    return Raw(head | {"choices": [choice], "usage": usage})


def refund(order: str) -> str:
    """Refund an order."""
    return "refunded"


def track(order: str) -> str:
    """Find an order."""
    return "in the van"


class Spans:
    def __init__(self):
        self.exporter, self.provider = InMemorySpanExporter(), TracerProvider()
        self.provider.add_span_processor(SimpleSpanProcessor(self.exporter))

    def one_trace(self):
        return self.provider.get_tracer("shop").start_as_current_span("dialogue")

    @property
    def finished(self):
        return self.exporter.get_finished_spans()

    def as_lines(self):
        return [json.loads(span.to_json()) for span in self.finished]


def client_for(server):
    from openai import AsyncOpenAI

    server.rule = shop_model
    return AsyncOpenAI(base_url=f"{server.url}/v1", api_key="none", max_retries=0)


def pydantic_agent(server, spans=None, tools=(refund, track), **options):
    from pydantic_ai import Agent, InstrumentationSettings
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    provider = OpenAIProvider(openai_client=client_for(server))
    model = OpenAIChatModel("shop", provider=provider)
    agent = Agent(model, instructions="Be brief.", tools=tools, **options)
    if spans:
        agent.instrument = InstrumentationSettings(tracer_provider=spans.provider)
    return agent


def openai_agent(server, spans, tools=(refund, track), **options):
    """The OpenAI Agents SDK, traced by OpenInference."""
    import agents
    from openinference.instrumentation.openai_agents import OpenAIAgentsInstrumentor

    agents.set_trace_processors([])  # Its own would upload each trace.
    instrumentor = OpenAIAgentsInstrumentor()
    if instrumentor.is_instrumented_by_opentelemetry:
        instrumentor.uninstrument()
    instrumentor.instrument(tracer_provider=spans.provider, exclusive_processor=True)
    options["model"] = agents.OpenAIChatCompletionsModel("shop", client_for(server))
    options["tools"] = list(map(agents.function_tool, tools))
    return agents.Agent("shop", instructions="Be brief.", **options)
