import subprocess
import sys

START = """
import asyncio, sys, types
from PySide6.QtWidgets import QApplication
from manager.ui.loop import new_loop
app = QApplication([])
loop = new_loop()
"""


def output_of(script):
    done = subprocess.run([sys.executable, "-c", START + script], capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_an_import_does_not_probe_the_module():
    script = """
sys.modules["lazy"] = lazy = types.ModuleType("lazy")
lazy.__spec__, lazy.__getattr__ = None, lambda name: print(name) or getattr(object, name)
import lazy
"""
    assert "__wrapped__" not in output_of(script)


def test_a_task_can_be_cancelled_after_the_loop_has_closed():
    script = """
task = loop.create_task(asyncio.Event().wait())
loop.run_until_complete(asyncio.sleep(0.01))
loop.close()
for each in vars(loop).values():
    if hasattr(each, "startTimer") and each is not app:
        __import__("shiboken6").delete(each)
print(task.cancel())
"""
    assert output_of(script) == "True\n"
