import pytest

from manager.base.masking import Masker
from manager.traffic.store import TrafficStore
from manager.ui.traffic.dock import TrafficDock


@pytest.fixture
def store(request):
    store = TrafficStore(**getattr(request, "param", {}))
    yield store
    store.close()


@pytest.fixture
def server(store):
    return store.recorder("key", "tickets", Masker())


@pytest.fixture
def dock(store):
    dock = TrafficDock(store)
    dock.resize(1180, 330)
    dock.show()
    yield dock
    dock.shut_down()
    dock.close()
    dock.deleteLater()
