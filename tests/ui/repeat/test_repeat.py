import random

from PySide6.QtWidgets import QWidget

from manager.base.tasks import spawn
from manager.ui.repeat.dialog import open_repeat
from manager.ui.repeat.plot import MOST_COLUMNS, LatencyPlot
from manager.workspace.repeat import repeat
from tests.support import plain_server, until


async def test_percentiles_are_exact_and_the_history_is_spared(open_workspace):
    server = (await open_workspace(demo=plain_server())).find("demo")
    await server.start()
    heard = []
    server.context.called.connect(lambda *call: heard.append(call))
    run = repeat(server, "echo", {}, 200, 7)
    await run.wait()
    ordered = sorted(run.latencies)
    assert list(run.percentiles().values()) == [ordered[rank] for rank in (0, 99, 189, 197, 199)]
    assert (len(ordered), heard) == (200, [])


async def test_the_dialog_refuses_runs_and_stops(open_deck):
    deck = await open_deck(demo=plain_server())
    await deck.start("demo")
    opened = spawn(open_repeat(deck.window, deck.server("demo"), "fail", {}))
    dialog = await deck.dialog("repeat")
    status = dialog.findChild(QWidget, "repeatStatus")
    for times, said in (("0", "Times must be"), ("20", "20 × tool error"), ("1000000", "Running")):
        deck.widget("repeatTimes").setText(times)
        deck.click("repeatStart")
        await until(
            lambda said=said: said in status.text() and (said == "Running" or "Running" not in status.text())
        )
    deck.click("repeatStart")
    await until(lambda: status.text().startswith("Stopped"))
    dialog.reject()
    await opened


def test_the_plot_is_the_same_however_the_points_arrive():
    chance = random.Random(1)
    latencies = [chance.randrange(1, 1000) / 1024 for _ in range(100_000)]
    failed = [index == 77_777 for index in range(100_000)]
    whole, stepped = LatencyPlot(), LatencyPlot()
    whole.follow(latencies, failed, {})
    for end in (1, 511, 513, 514, 3001, 50_001, 100_000):
        stepped.follow(latencies[:end], failed[:end], {"p50": 0.5})
        assert not stepped.grab().isNull()
    assert stepped.columns == whole.columns
    assert len(whole.columns) <= MOST_COLUMNS
    assert sum(column.failed for column in whole.columns) == 1
