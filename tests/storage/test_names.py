import importlib

import pytest

from accentlab.storage import migration, names

PACKAGES = sorted(stub.parent.name for stub in names.PACKAGE.glob("*/__init__.pyi"))


@pytest.mark.parametrize("package", PACKAGES)
def test_each_export_is_what_its_public_name_says(package):
    module = importlib.import_module(f"accentlab.{package}")
    assert module.__all__
    for name in module.__all__:
        assert getattr(module, name).__module__ == names.module_of(f"accentlab.{package}.{name}")


def test_every_name_of_format_1_leads_to_a_public_name():
    assert [
        name for name in [*migration.NAMES.values(), *migration.ADDED] if not names.module_of(f"accentlab.{name}")
    ] == []
