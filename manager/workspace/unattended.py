"""Starts that nobody stands by for. What would open a dialog leaves the server stopped instead."""

import copy
from typing import NoReturn, cast

from manager.base.errors import DeckError
from manager.workspace.context import Context
from manager.workspace.person import Person


class _Nobody:
    """The part of a `Person` that the clearance for a start asks."""

    async def trusts(self, *_: object) -> NoReturn:
        raise DeckError("not trusted yet")

    async def allows(self, *_: object) -> NoReturn:
        raise DeckError("disabled, or for a dev container")

    async def answers(self, *_: object) -> NoReturn:
        raise DeckError("needs an input")


def without_person(context: Context) -> Context:
    alone = copy.copy(context)
    alone.person = cast(Person, _Nobody())
    return alone
