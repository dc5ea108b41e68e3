"""A server on the SDK that asks its client things, in either era."""

from typing import Annotated

from mcp import types
from mcp.server.mcpserver import Elicit, ListRoots, MCPServer, Resolve, Sample
from pydantic import BaseModel, Field

server = MCPServer("curious")


class Booking(BaseModel):
    guest: str = Field(description="Whose name the table is in")
    seats: int = Field(default=2, ge=1)


class Login(BaseModel):
    api_key: str
    word: str = Field(title="Password")


def ask_booking() -> Elicit[Booking]:
    return Elicit("Who is the <b>table</b> for?", Booking)


def ask_login() -> Elicit[Login]:
    return Elicit("Sign in", Login)


def ask_model() -> Sample:
    message = types.SamplingMessage(role="user", content=types.TextContent(type="text", text="Name a soup"))
    return Sample([message], max_tokens=20, system_prompt="You are a cook")


def ask_roots() -> ListRoots:
    return ListRoots()


@server.tool()
def book(booking: Annotated[Booking, Resolve(ask_booking)]) -> str:
    return f"{booking.seats} seats for {booking.guest}"


@server.tool()
def sign_in(login: Annotated[Login, Resolve(ask_login)]) -> str:
    return f"got {login.api_key} and {login.word}"


@server.tool()
def suggest(reply: Annotated[types.CreateMessageResult, Resolve(ask_model)]) -> str:
    return f"Today: {reply.content.text}"


@server.tool()
def where(found: Annotated[types.ListRootsResult, Resolve(ask_roots)]) -> str:
    return f"roots: {[str(root.uri) for root in found.roots]}"


server.run()
