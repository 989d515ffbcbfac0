import pytest

from tests.radio.airplay import catalog_of, log_of, model_of


@pytest.fixture(scope="session")
def station_log():
    catalog = catalog_of()
    return catalog, log_of(catalog, days=30)


@pytest.fixture(scope="session")
def station_model(station_log):
    return model_of(*station_log)
