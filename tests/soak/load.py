"""What the soak does to the servers, and its account of every call."""

import asyncio
import random
import time
from collections import Counter
from functools import partial

from manager.base.tasks import spawn
from manager.ui.server_page import TABS, TOOLS
from manager.workspace.call import Answered
from manager.workspace.states import Running
from tests.soak.usage import cpu_seconds
from tests.support import until

CORE_SHARE = 0.6
LEAST_PAUSE_SECONDS = 0.02
ANSWER_SECONDS = 60
THROUGH_THE_FORM = 0.25  # of calls; the others go to servers that are not on screen

ARGUMENTS = {"big": {"size": 100_000}, "flood": {"count": 2000}, "shout": {"size": 50_000}}
ENDLESS = ("hang", "slow")
WEIGHTS = {
    "echo": 50,
    "big": 8,
    "flood": 6,
    "shout": 4,
    "fail": 4,
    "refuse": 4,
    "garble": 2,
    "hang": 4,
    "cancel": 6,
    "crash": 3,
    "restart": 3,
    "stop": 1,
    "browse": 5,
}


class Load:
    def __init__(self, deck, remotes, seed):
        self.acts, self.outcomes, self.faults = Counter(), Counter(), []
        self._deck, self._remotes = deck, remotes
        self._servers = deck.window.workspace.servers
        self._random = random.Random(seed)
        self._pending, self._tasks = set(), set()
        deck.window.workspace.context.called.connect(self._follow)

    async def start_all(self):
        for server in self._servers:
            await server.start()
            if not isinstance(server.state, Running):
                self.faults.append(f"{server.name} did not start: {server.state}")

    async def tour(self):
        """Calls each tool of each server once, as the window keeps every tool's last result."""
        for server in self._servers:
            for act in ("echo", "big", "flood", "shout", "fail", "refuse", "garble"):
                await self._call(server, act, through_form=act == "echo")
            await self._pause()

    async def run_until(self, deadline):
        while time.monotonic() < deadline:
            spent = cpu_seconds()
            [act] = self._random.choices(list(WEIGHTS), list(WEIGHTS.values()))
            await self._act(self._random.choice(self._servers), act, self._random.random())
            await self._pause(spent)

    async def wind_down(self):
        """Ends at the same screen each time, with every server stopped."""
        await asyncio.gather(*self._tasks)
        await self._expect_answers(lambda call: call.params["name"] not in ENDLESS)
        await self._show_every_screen(self._servers[0])
        await self._call(self._servers[0], "echo", through_form=True)
        await self._expect_answers(lambda call: call.params["name"] not in ENDLESS)
        await asyncio.gather(*(server.stop() for server in self._servers))
        await self._expect_answers(lambda call: True)

    async def _show_every_screen(self, server):
        """Panes are built when first shown, and must be there for both measures."""
        for tool in ("crash", "big", "fail", "refuse", "garble"):
            await server.restart()
            await (await self._call(server, tool, through_form=True)).wait()
            for tab in range(len(TABS)):
                await asyncio.sleep(LEAST_PAUSE_SECONDS)
                self._deck.window.page.open_tab(tab)

    async def _pause(self, spent_before=None):
        began = time.monotonic()
        await asyncio.sleep(LEAST_PAUSE_SECONDS)
        while spent_before and time.monotonic() - began < 1:
            if cpu_seconds() - spent_before < CORE_SHARE * (time.monotonic() - began):
                break
            await asyncio.sleep(LEAST_PAUSE_SECONDS)

    async def _act(self, server, act, chance):
        if not server.active:
            act = "start"
        self.acts[act] += 1
        if act in ("start", "restart", "stop"):
            task = spawn(getattr(server, act)())
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        elif act == "browse":
            page = self._deck.window.page
            self._deck.select("servers", server.name)
            page.open_tab(int(chance * len(TABS)))
        elif act == "cancel":
            call = await self._call(server, "hang", through_form=False)
            asyncio.get_running_loop().call_later(chance / 2, call.cancel)
        elif act == "crash" and server.definition.url:
            self._remotes.crash(server.definition.url)
        elif act == "crash":
            server.call_tool("crash", {"message": "out of luck", "code": -9 if chance < 0.5 else 7})
        else:
            await self._call(server, act, through_form=chance < THROUGH_THE_FORM and act != "hang")

    async def _call(self, server, tool, through_form):
        if server.definition.url and tool not in ("big", "flood"):
            tool = "slow" if tool == "hang" else "echo"
        arguments = {"text": f"n{self.acts.total()}n"} if tool == "echo" else ARGUMENTS.get(tool, {})
        if not (through_form and isinstance(server.state, Running) and server.tool(tool)):
            call = server.call_tool(tool, arguments)
            if tool == "slow":  # it reports progress until it is cancelled
                asyncio.get_running_loop().call_later(1, call.cancel)
            return call
        self._deck.select("servers", server.name)
        self._deck.window.page.open_tab(TOOLS)
        before = server.last_calls.get(tool)
        await self._deck.run(tool, **arguments)
        await asyncio.sleep(0)
        self.acts["through the form"] += server.last_calls.get(tool) is not before
        return server.last_calls.get(tool)

    def _follow(self, _server, call):
        self._pending.add(call)
        call.changed.connect(partial(self._account_for, call))
        self._account_for(call)

    def _account_for(self, call):
        if call.outcome is None or call not in self._pending:
            return
        self._pending.remove(call)
        self.outcomes[type(call.outcome).__name__.lower()] += 1
        sent = call.params["arguments"].get("text", "").encode()
        if isinstance(call.outcome, Answered) and sent not in bytes(call.outcome.result):
            self.faults.append(f"the call with {sent} got another's answer")

    async def _expect_answers(self, is_due):
        try:
            await until(lambda: not any(map(is_due, self._pending)), ANSWER_SECONDS)
        except AssertionError:
            unanswered = set(filter(is_due, self._pending))
            self._pending -= unanswered
            self.faults += [f"no answer and no error for {call.params}" for call in unanswered]
